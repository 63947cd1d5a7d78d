// A Python plugin's documentation says where each of its options may be set, so they can be read without running it.

import type { Config } from '../../config/config.ts';
import type { SettingState } from '../../config/describe.ts';
import type { NamedSpec, SettingTypes } from '../../config/table/spec.ts';
import { toPlain } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import type { ForeignProject } from '../project.ts';
import { withFragments } from './fragments.ts';
import { PythonSource, textsOf } from './python-source.ts';

const TYPES: Readonly<Record<string, keyof SettingTypes>> = {
  bool: 'bool',
  boolean: 'bool',
  int: 'int',
  integer: 'int',
  list: 'list',
  path: 'path',
  pathlist: 'pathlist',
  pathspec: 'pathspec',
};
const KINDS = ['become', 'cache', 'callback', 'connection', 'inventory', 'lookup', 'shell', 'vars'] as const;
const SECRET_NAME = /pass|secret|token|(api|access)_?key/;

/** By the option's name. Undefined unless the plugin is a Python file with documentation. */
export function documentedSettings(project: ForeignProject, kind: string, name: string) {
  const known = KINDS.find((each) => each === kind);
  const path = known && project.plugins.fileOf(known, name)?.path;
  const doc = path?.endsWith('.py') ? new PythonSource(path).yaml('DOCUMENTATION') : undefined;
  if (!path || !isDict(doc)) return undefined;
  const options = withFragments(doc, path, project).get('options');
  const settings = new Map<string, SettingState>();
  for (const [key, option] of isDict(options) ? options : []) {
    if (isDict(option)) settings.set(str(key), stateOf(str(key), option, project.settings.config));
  }
  return settings;
}

function stateOf(name: string, option: Dict, config: Config): SettingState {
  const places = (key: string) => [option.get(key)].flat().filter((place: Value | undefined) => isDict(place));
  const field = (place: Dict, key: string) => str(place.get(key) ?? '');
  const type = field(option, 'type');
  const spec: NamedSpec = {
    name,
    type: TYPES[type] ?? 'str',
    default: (toPlain(option.get('default') ?? null) ?? undefined) as NamedSpec['default'],
    env: places('env').map((place) => field(place, 'name')),
    ini: places('ini').map((place) => `${field(place, 'section')}.${field(place, 'key')}`),
    doc: textsOf(option.get('description')).join(' ').replace(/\s+/g, ' ').trim(),
    secret: SECRET_NAME.test(name),
  };
  const { value, origin } = config.resolve(spec);
  return {
    property: name,
    spec,
    value: type === 'float' && typeof value === 'string' ? Number(value) : value,
    origin,
    hasEffect: true,
    isRequired: option.get('required') === true,
    variables: places('vars').map((place) => field(place, 'name')),
  };
}
