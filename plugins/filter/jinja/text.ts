import {
  capitalize,
  centerText,
  type FilterPlugin,
  Markup,
  operate,
  repeatText,
  replaceText,
  sliceText,
  splitLines,
  strip,
  textLength,
  tuple,
  WHITESPACE,
} from 'fettle/internal';
import {
  anyValue,
  defineFilter,
  expectInt,
  expectString,
  isTruthy,
  optional,
  restArguments,
  restKeywords,
  str,
  type Value,
  valueError,
} from 'fettle/plugin';

const simple = (doc: string, run: (text: string) => Value) => defineFilter({ doc, input: str, run });

/** Unlike Python's `title`, a word here starts only after a space, a hyphen or an opening bracket. */
const WORD = new RegExp(`([^-({[<${WHITESPACE}])([^-({[<${WHITESPACE}]*)`, 'gu');

/** Text that was marked as safe in HTML stays so. */
const keepingMarkup = (filter: FilterPlugin): FilterPlugin => ({
  ...filter,
  call(input, args, keywords, context) {
    const result = filter.call(input, args, keywords, context);
    return input instanceof Markup ? new Markup(str(result)) : result;
  },
});

const indentation = (width: Value) => (typeof width === 'string' ? width : repeatText(' ', expectInt(width)));

export default {
  capitalize: keepingMarkup(simple('The text with its first letter in upper case and the rest in lower.', capitalize)),
  lower: keepingMarkup(simple('The text in lower case.', (text) => text.toLowerCase())),
  upper: keepingMarkup(simple('The text in upper case.', (text) => text.toUpperCase())),
  title: simple('The text with each word capitalised.', (text) =>
    text.replace(WORD, (_, first: string, rest: string) => first.toUpperCase() + rest.toLowerCase()),
  ),
  wordcount: simple('The number of words.', (text) => text.match(/[\p{L}\p{N}_]+/gu)?.length ?? 0),
  string: defineFilter({ doc: 'The value as text.', run: (value) => (value instanceof Markup ? value : str(value)) }),
  center: keepingMarkup(
    defineFilter({
      doc: 'The text in the middle of `width` columns.',
      input: str,
      parameters: { width: optional(expectInt, 80) },
      run: (text, { width }) => centerText(text, width),
    }),
  ),
  format: defineFilter({
    doc: 'Fills in a printf-style format.',
    input: (value) => (value instanceof Markup ? value : str(value)),
    parameters: { values: restArguments(anyValue), named: restKeywords },
    run(format, { values, named }) {
      if (values.length > 0 && named.size > 0) {
        throw valueError('give either positional or keyword arguments, not both');
      }
      return operate('%', format, named.size > 0 ? new Map(named) : tuple(values));
    },
  }),
  indent: keepingMarkup(
    defineFilter({
      doc: 'Indents each line but the first and the blank ones.',
      input: expectString,
      parameters: {
        width: optional(indentation, '    '),
        first: optional(isTruthy, false),
        blank: optional(isTruthy, false),
      },
      run(text, { width, first, blank }) {
        const isIndented = (line: string, index: number) => (index === 0 ? first : blank || line !== '');
        return splitLines(`${text}\n`)
          .map((line, index) => (isIndented(line, index) ? width + line : line))
          .join('\n');
      },
    }),
  ),
  replace: defineFilter({
    doc: 'Replaces a piece of text with another, everywhere or `count` times.',
    input: str,
    parameters: { old: str, new: str, count: optional(expectInt) },
    run: (text, args) => replaceText(text, args.old, args.new, args.count),
  }),
  trim: keepingMarkup(
    defineFilter({
      doc: 'The text without whitespace, or `chars`, at its ends.',
      input: str,
      parameters: { chars: optional(expectString) },
      run: (text, { chars }) => strip(text, chars),
    }),
  ),
  truncate: keepingMarkup(
    defineFilter({
      doc: 'Shortens text to `length`, at the end of a word.',
      input: expectString,
      parameters: {
        length: optional(expectInt, 255),
        killwords: optional(isTruthy, false),
        end: optional(expectString, '...'),
        leeway: optional(expectInt),
      },
      run(text, { length, killwords, end, leeway = 5 }) {
        if (length < textLength(end)) throw valueError(`the length must be at least ${textLength(end)}`);
        if (leeway < 0) throw valueError('the leeway cannot be negative');
        if (textLength(text) <= length + leeway) return text;
        const kept = sliceText(text, 0, length - textLength(end));
        return (killwords || !kept.includes(' ') ? kept : kept.slice(0, kept.lastIndexOf(' '))) + end;
      },
    }),
  ),
};
