import { contains, parseBoolean, toList, unlessRefused } from 'fettle/internal';
import { anyValue, compileRegex, defineTest, expectString, Float, isTruthy, optional, str } from 'fettle/plugin';
import { without } from '../../filter/shared/merge.ts';
import { oneOf } from '../../filter/shared/parameters.ts';
import { splitUrl } from '../../filter/shared/url.ts';

const flag = optional(isTruthy, false);

const regexTest = (usual: 'search' | 'match', doc: string) =>
  defineTest({
    doc,
    input: str,
    parameters: {
      pattern: optional(expectString, ''),
      ignorecase: flag,
      multiline: flag,
      match_type: optional(oneOf('search', 'match', 'fullmatch'), usual),
    },
    run: (text, { pattern, ignorecase, multiline, match_type }) =>
      compileRegex(pattern, { ignoreCase: ignorecase, multiline })[match_type](text) !== undefined,
  });

const truthTest = (expected: boolean) =>
  defineTest({
    doc: `Whether the value counts as ${expected}; with convert_bool, words such as "no" are read first.`,
    parameters: { convert_bool: flag },
    run: (value, { convert_bool }) =>
      ((convert_bool ? parseBoolean(value) : undefined) ?? isTruthy(value)) === expected,
  });

const uriTest = (doc: string, accepts: (parts: ReturnType<typeof splitUrl>) => boolean) =>
  defineTest({
    doc,
    input: (value) => unlessRefused(() => splitUrl(expectString(value))),
    parameters: { schemes: optional(anyValue, null) },
    run: (parts, { schemes }) =>
      parts !== undefined && accepts(parts) && (!isTruthy(schemes) || contains(schemes, parts.scheme)),
  });

const subset = defineTest({
  doc: 'Whether every item is in the other list.',
  input: toList,
  parameters: { b: toList },
  run: (a, { b }) => without(a, b).length === 0,
});

const superset = defineTest({
  doc: 'Whether the list has every item of the other.',
  input: toList,
  parameters: { b: toList },
  run: (a, { b }) => without(b, a).length === 0,
});

const nan = defineTest({
  doc: 'Whether the value is the float NaN.',
  run: (value) => value instanceof Float && Number.isNaN(value.value),
});

export default {
  match: regexTest('match', 'Whether a Python regular expression matches at the start.'),
  search: regexTest('search', 'Whether a Python regular expression matches anywhere.'),
  regex: regexTest('search', 'Whether a Python regular expression matches, in the way that match_type says.'),
  truthy: truthTest(true),
  falsy: truthTest(false),
  any: defineTest({ doc: 'Whether any item is true.', input: toList, run: (items) => items.some(isTruthy) }),
  all: defineTest({ doc: 'Whether every item is true.', input: toList, run: (items) => items.every(isTruthy) }),
  contains: defineTest({
    doc: 'Whether a list, dict or string holds a value.',
    parameters: { value: anyValue },
    run: (container, { value }) => contains(container, value),
  }),
  subset,
  issubset: subset,
  superset,
  issuperset: superset,
  nan,
  isnan: nan,
  vault_encrypted: defineTest({
    doc: 'Whether the value is that of an inline !vault.',
    run: (value, _args, context) => typeof value === 'string' && context.isVaulted(value),
  }),
  uri: uriTest('Whether the text can be read as a URI.', () => true),
  url: uriTest('Whether the text is a URL.', ({ scheme, netloc }) => netloc !== '' || scheme === 'file'),
  urn: uriTest('Whether the text is a URN.', ({ scheme }) => scheme === 'urn'),
};
