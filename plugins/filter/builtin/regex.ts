import { escapePattern, tuple } from 'fettle/internal';
import {
  compileRegex,
  defineFilter,
  expectInt,
  expectString,
  isList,
  isTruthy,
  optional,
  restArguments,
  restKeywords,
  type Value,
  valueError,
} from 'fettle/plugin';
import { entryOf, textOf, warnOfIgnored } from '../shared/parameters.ts';

const flag = optional(isTruthy, false);

const ESCAPERS = { python: escapePattern, posix_basic: (text: string) => text.replace(/[\][.^$*\\]/g, '\\$&') };

function groupReference(value: Value): string | number {
  const [, name, number] = /^\\(?:g<(\S+)>|(\d+))/.exec(expectString(value)) ?? [];
  if (name === undefined && number === undefined) throw valueError('a group is asked for as \\1 or \\g<name>');
  return name ?? Number(number);
}

export default {
  regex_replace: defineFilter({
    doc: 'Replaces the matches of a Python regular expression.',
    input: textOf,
    parameters: {
      pattern: optional(expectString, ''),
      replacement: optional(expectString, ''),
      ignorecase: flag,
      multiline: flag,
      count: optional(expectInt, 0),
      mandatory_count: optional(expectInt, 0),
    },
    run(text, { pattern, replacement, ignorecase, multiline, count, mandatory_count }) {
      const result = compileRegex(pattern, { ignoreCase: ignorecase, multiline }).subn(replacement, text, count);
      if (mandatory_count === 0 || mandatory_count === result.count) return result.text;
      throw valueError(`'${pattern}' should match ${mandatory_count} times, but matches ${result.count} times`);
    },
  }),

  regex_search: defineFilter({
    doc: 'The first match of a Python regular expression, or the groups asked for; none without a match.',
    input: textOf,
    parameters: {
      regex: expectString,
      groups: restArguments(groupReference),
      ignorecase: flag,
      multiline: flag,
      others: restKeywords,
    },
    run(text, { regex, groups, ignorecase, multiline, others }, context) {
      warnOfIgnored(others.keys(), context);
      const match = compileRegex(regex, { ignoreCase: ignorecase, multiline }).search(text);
      if (!match) return null;
      return groups.length === 0 ? match.text : groups.map((group) => match.group(group) ?? null);
    },
  }),

  regex_findall: defineFilter({
    doc: 'Every match of a Python regular expression, or its groups.',
    input: textOf,
    parameters: { regex: expectString, multiline: flag, ignorecase: flag },
    run: (text, { regex, ignorecase, multiline }) =>
      compileRegex(regex, { ignoreCase: ignorecase, multiline })
        .findall(text)
        .map((found) => (isList(found) ? tuple(found) : found)),
  }),

  regex_escape: defineFilter({
    doc: 'Escapes text so that a regular expression matches it literally.',
    input: textOf,
    parameters: { re_type: optional(entryOf(ESCAPERS), escapePattern) },
    run: (text, { re_type: escapeText }) => escapeText(text),
  }),
};
