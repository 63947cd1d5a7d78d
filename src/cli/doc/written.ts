// Documentation that is written in Ansible's YAML form: in a Python plugin, or in a role's argument_specs.

import { parsePythonLiteral } from '../../formats/literal.ts';
import { loadYaml } from '../../formats/yaml/load.ts';
import { readWhole } from '../../machine/file-system.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, isList, type Value } from '../../values/value.ts';
import type { Entry, OptionDoc } from './entries.ts';

/** The file is read, never run. Undefined when it has no DOCUMENTATION. */
export function pythonEntry(name: string, path: string): Entry | undefined {
  const source = readWhole(path).toString().replaceAll('\r\n', '\n');
  const yaml = (variable: string) => {
    const text = stringNamed(variable, source);
    return text === undefined ? null : loadYaml({ path: `${variable} in ${path}`, text });
  };
  const doc = yaml('DOCUMENTATION');
  if (!isDict(doc)) return undefined;
  const returns = yaml('RETURN');
  const written = { doc: doc.set('filename', path), returns };
  return {
    ...writtenEntry(name, doc),
    returns: optionsOf(returns),
    examples: stringNamed('EXAMPLES', source),
    written,
  };
}

function stringNamed(variable: string, source: string): string | undefined {
  const [, literal] = new RegExp(`^${variable}\\s*=\\s*([ru]?('''|""").*?\\2)`, 'ms').exec(source) ?? [];
  const text = literal && parsePythonLiteral(literal);
  return typeof text === 'string' ? text : undefined;
}

export function writtenEntry(name: string, doc: Dict): Entry {
  return {
    name,
    summary: prose(doc.get('short_description')),
    description: prose(doc.get('description')),
    options: optionsOf(doc.get('options')),
    rules: {},
  };
}

function optionsOf(options: Value | undefined): Entry['options'] {
  const entries = isDict(options) ? [...options] : [];
  return Object.fromEntries(
    entries.flatMap(([name, option]) => (isDict(option) ? [[str(name), optionOf(option)]] : [])),
  );
}

function optionOf(option: Dict): OptionDoc {
  const text = (key: string) => (option.has(key) ? str(option.get(key) ?? null) : undefined);
  const choices = option.get('choices');
  return {
    doc: prose(option.get('description')),
    type: text('type') ?? 'str',
    elements: text('elements'),
    required: option.get('required') === true,
    default: text('default'),
    choices: textsOf(isDict(choices) ? [...choices.keys()] : choices),
    aliases: textsOf(option.get('aliases')),
    options: optionsOf(option.get('suboptions') ?? option.get('options') ?? option.get('contains')),
  };
}

const textsOf = (value: Value | undefined): string[] => (isList(value) ? value.map(str) : value ? [str(value)] : []);

/** Marks such as C(...) and O(...) become code. */
const prose = (value: Value | undefined): string =>
  textsOf(value)
    .join(' ')
    .replace(/\b(?:RV|[CEIMOV])\(([^)]*)\)/g, '`$1`');
