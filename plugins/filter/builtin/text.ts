import { decodeBytes, encodeText, repeatText, shellQuote, split } from 'fettle/internal';
import {
  defineFilter,
  expectInt,
  expectString,
  isTruthy,
  optional,
  restKeywords,
  str,
  valueError,
} from 'fettle/plugin';
import { entryOf, textOf, warnOfIgnored, wholeNumber } from '../shared/parameters.ts';

interface CommentStyle {
  readonly decoration: string;
  readonly beginning?: string;
  readonly end?: string;
}

const PLAIN: CommentStyle = { decoration: '# ' };
const COMMENT_STYLES: Readonly<Record<string, CommentStyle>> = {
  plain: PLAIN,
  erlang: { decoration: '% ' },
  c: { decoration: '// ' },
  cblock: { beginning: '/*', decoration: ' * ', end: ' */' },
  xml: { beginning: '<!--', decoration: ' - ', end: '-->' },
};

const comment = defineFilter({
  doc: 'The text as a comment: plain (#), c, cblock, erlang or xml.',
  input: expectString,
  parameters: {
    style: optional(entryOf(COMMENT_STYLES), PLAIN),
    decoration: optional(str),
    newline: optional(str, '\n'),
    beginning: optional(str),
    end: optional(str),
    // Unlike the others, it is left out when it is none.
    prefix: optional<string | null>((value) => (value === null ? '' : str(value)), null),
    prefix_count: optional(wholeNumber, 1),
    postfix: optional(str),
    postfix_count: optional(expectInt, 1),
    others: restKeywords,
  },
  run(text, { style, newline, prefix_count, postfix_count, others, ...given }, context) {
    warnOfIgnored(others.keys(), context);
    const { decoration = style.decoration, beginning = style.beginning, end = style.end } = given;
    const bare = decoration.trimEnd();
    const [prefix, postfix] = [given.prefix ?? bare, given.postfix ?? bare];
    // Ansible trims the decoration of an empty line, unless it is the last.
    const body = (decoration + text.split(newline).join(newline + decoration))
      .split(decoration + newline)
      .join(bare + newline);
    return [
      beginning ? beginning + newline : '',
      repeatText(prefix && prefix !== newline ? prefix + newline : prefix, prefix_count),
      body,
      repeatText(newline + postfix, postfix_count),
      end ? newline + end : '',
    ].join('');
  },
});

/** Python skips what is not in the alphabet, stops at complete padding, and refuses an incomplete last group. */
function decodeBase64(text: string, urlsafe: boolean): Buffer {
  const runs = text.replace(urlsafe ? /[^\w+/=-]/g : /[^A-Za-z\d+/=]/g, '').matchAll(/([^=]*)(=*)/g);
  let digits = '';
  for (const [, run, padding = ''] of runs) {
    digits += run;
    if (digits.length % 4 >= 2 && (digits.length % 4) + padding.length >= 4) return Buffer.from(digits, 'base64');
  }
  if (digits.length % 4 === 0) return Buffer.from(digits, 'base64');
  throw valueError('the input is not base64: its padding is incorrect');
}

const base64Parameters = { encoding: optional(expectString, 'utf-8'), urlsafe: optional(isTruthy, false) };

export default {
  comment,

  quote: defineFilter({
    doc: 'The input as one word for a POSIX shell.',
    input: (value) => (value === null ? '' : textOf(value)),
    run: (text) => shellQuote(text),
  }),

  split: defineFilter({
    doc: 'Splits text at a separator, or at white space.',
    input: expectString,
    parameters: { sep: optional(expectString), maxsplit: optional(expectInt, -1) },
    run(text, { sep, maxsplit }) {
      if (sep === '') throw valueError('empty separator');
      return split(text, sep, maxsplit);
    },
  }),

  b64encode: defineFilter({
    doc: 'The input in base64.',
    parameters: base64Parameters,
    run(value, { encoding, urlsafe }) {
      const bytes = value instanceof Uint8Array ? Buffer.from(value) : encodeText(str(value), encoding);
      const text = bytes.toString('base64');
      return urlsafe ? text.replaceAll('+', '-').replaceAll('/', '_') : text;
    },
  }),

  b64decode: defineFilter({
    doc: 'The text that base64 stands for.',
    input: textOf,
    parameters: base64Parameters,
    run: (text, { encoding, urlsafe }) => decodeBytes(decodeBase64(text, urlsafe), encoding),
  }),
};
