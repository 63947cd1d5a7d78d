// Documentation that is written in Ansible's YAML form: of a plugin, or in a role's argument_specs.

import { textsOf } from '../../foreign/documentation/python-source.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import type { Entry, OptionDoc } from './entries.ts';

export function writtenEntry(name: string, doc: Dict): Entry {
  return {
    name,
    summary: prose(doc.get('short_description')),
    description: prose(doc.get('description')),
    options: optionsOf(doc.get('options')),
    rules: {},
  };
}

export function optionsOf(options: Value | undefined): Entry['options'] {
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

/** Marks such as C(...) and O(...) become code. */
export const prose = (value: Value | undefined): string =>
  textsOf(value)
    .join(' ')
    .replace(/\b(?:RV|[CEIMOV])\(([^)]*)\)/g, '`$1`');
