import { checkJsonSize, toList } from 'fettle/internal';
import {
  bytesToText,
  defineFilter,
  dumpJson,
  expectInt,
  expectString,
  isTruthy,
  optional,
  parseJson,
  type Value,
  valueError,
} from 'fettle/plugin';
import { oneOf, warnOfIgnored } from '../shared/parameters.ts';

const indentation = (value: Value) => (value === null || typeof value === 'string' ? value : expectInt(value));

function separatorPair(value: Value): [string, string] {
  const [item, key, ...extra] = toList(value).map(expectString);
  if (item === undefined || key === undefined || extra.length > 0) throw valueError('it must be two strings');
  return [item, key];
}

/** Ansible's other profiles write its internal tags, which values here do not have. */
const profile = optional(oneOf('tagless', 'legacy'));

const jsonWriter = (doc: string, isNice: boolean) =>
  defineFilter({
    doc,
    parameters: {
      indent: optional(indentation, isNice ? 4 : null),
      sort_keys: optional(isTruthy, isNice),
      ensure_ascii: optional(isTruthy, true),
      separators: optional(separatorPair),
      allow_nan: optional(isTruthy, true),
      skipkeys: optional(isTruthy, false),
      // These change nothing: data has no cycles, and vaulted values are text by the time a filter sees them.
      check_circular: optional(isTruthy),
      vault_to_text: optional(isTruthy),
      preprocess_unsafe: optional(isTruthy),
      profile,
    },
    run(value, args, context) {
      if (isNice && args.separators) warnOfIgnored(['separators'], context);
      return dumpJson(checkJsonSize(value), {
        indent: args.indent ?? undefined,
        sortKeys: args.sort_keys,
        ensureAscii: args.ensure_ascii,
        separators: isNice ? [',', ': '] : args.separators,
        allowNan: args.allow_nan,
        skipKeys: args.skipkeys,
      });
    },
  });

export default {
  to_json: jsonWriter('The input as JSON on one line.', false),
  to_nice_json: jsonWriter('The input as indented JSON with sorted keys.', true),

  from_json: defineFilter({
    doc: 'The data that JSON text holds.',
    input: (value) => (value instanceof Uint8Array ? bytesToText(value) : expectString(value)),
    parameters: { profile, strict: optional(isTruthy, true) },
    run: (text, { strict }) => parseJson(strict ? text : escapeControls(text)),
  }),
};

/** Without `strict`, Python allows control characters inside strings. */
function escapeControls(text: string): string {
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/gs, (string) =>
    string.replace(/[\0-\x1f]/g, (control) => JSON.stringify(control).slice(1, -1)),
  );
}
