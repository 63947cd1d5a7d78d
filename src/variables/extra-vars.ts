import { ExitCode, FettleError } from '../diagnostics/diagnostic.ts';
import { parseKeyValues } from '../formats/key-value.ts';
import { loadYaml } from '../formats/yaml/load.ts';
import { wrongShape } from '../playbook/fields.ts';
import type { Project } from '../project/project.ts';
import type { Layer } from '../scopes/layer.ts';
import { sourceText } from '../values/deferred.ts';
import { fromPlain, type PlainObject } from '../values/plain.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';

/** Strongest first: a later `-e` beats an earlier one. */
export function loadExtraVars(project: Project, given: readonly (string | PlainObject)[] = []): Layer[] {
  const load = (entry: string | PlainObject) => (typeof entry === 'string' ? parse(project, entry) : fromPlain(entry));
  return given.map((entry) => ({ values: load(entry), origin: 'extra vars' })).reverse();
}

function parse(project: Project, text: string): Dict {
  if (text.startsWith('@')) {
    const path = project.settings.config.path(text.slice(1));
    return asMapping(path, project.files.readData(path) ?? new Map());
  }
  const values = /^[[{]/.test(text) ? parseDocument(project, text) : parseWords(text);
  project.files.addAuthored(values);
  return values;
}

/** Command lines often carry passwords, so an error gives a position in the text but does not show it. */
function parseDocument({ report }: Project, text: string): Dict {
  return asMapping(
    'the value of -e',
    loadYaml({ path: '<extra vars>', text, secret: true }, { trusted: true, report }),
  );
}

function asMapping(what: string, value: Value): Dict {
  if (isDict(value)) return value;
  throw new FettleError(wrongShape(what, 'a mapping', { value, span: undefined }).diagnostic, ExitCode.badOptions);
}

function parseWords(text: string): Dict {
  const { options, rest } = parseKeyValues(text);
  if (!rest) return new Map(Array.from(options, ([name, value]) => [name, sourceText(value)]));
  const hint = /^[./]|\.(ya?ml|json)$/.test(text)
    ? 'put @ before the name of a file'
    : `quote a value with spaces: -e 'name="two words"'`;
  throw new FettleError(
    { code: 'bad-extra-vars', summary: 'each word given to -e must be name=value', hint },
    ExitCode.badOptions,
  );
}
