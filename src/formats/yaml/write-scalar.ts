import { escapeCodePoint } from '../../values/repr.ts';
import type { Output } from './output.ts';

export type ScalarStyle = '' | "'" | '"' | '|' | '>';

const BREAK = /[\r\n\x85\u2028\u2029]/;
/** libyaml counts everything beyond U+FFFD, emoji included, as unprintable. */
const UNPRINTABLE = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const ESCAPED = /[^ !#-[\]-~\xa0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/gu;
const NEVER_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #| $|[\n\u2028\u2029]/;
const FLOW_INDICATOR = /[,?[\]{}:]/;
const SPACE_THEN_BREAK = / [\n\u2028\u2029]/;
const BREAK_THEN_SPACE = /[\n\u2028\u2029] /;
/** A run of line breaks, a run of spaces, or a word. */
const RUN = /([\n\u2028\u2029]+)|( +)|[^\n\u2028\u2029 ]+/g;

const SHORT_ESCAPES = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029', (character, index) => [
    character,
    `\\${'0abtnvfre"\\NLP'[index]}`,
  ]),
);

export const isMultiline = (text: string): boolean => BREAK.test(text);

export interface Place {
  readonly inFlow: boolean;
  /** A key that must stay on one line. */
  readonly isKey: boolean;
}

/** The wanted style if the text allows it there, or else the next safer one. */
export function chooseStyle(text: string, wanted: ScalarStyle, { inFlow, isKey }: Place): ScalarStyle {
  if (wanted === '"' || UNPRINTABLE.test(text) || SPACE_THEN_BREAK.test(text)) return '"';
  if (wanted === '|' || wanted === '>') return inFlow || isKey || text === '' || text.endsWith(' ') ? '"' : wanted;
  if (wanted === '' && text !== '' && !NEVER_PLAIN.test(text) && !(inFlow && FLOW_INDICATOR.test(text))) return '';
  return BREAK_THEN_SPACE.test(text) ? '"' : "'";
}

export function writeScalar(out: Output, text: string, style: ScalarStyle, mayWrap: boolean): void {
  out.indented('flow', () => {
    if (style === '|' || style === '>') return writeBlock(out, text, style);
    out.word(style);
    if (style === '"') writeDoubleQuoted(out, text, mayWrap);
    else writeFolding(out, style ? text.replaceAll("'", "''") : text, mayWrap);
    out.write(style);
  });
}

/** Plain and single-quoted text, where a lone line end reads as a space and so is written twice. */
function writeFolding(out: Output, text: string, mayWrap: boolean): void {
  for (const { 0: run, 1: breaks, index } of text.matchAll(RUN)) {
    if (breaks) {
      for (const character of breaks.startsWith('\n') ? `\n${breaks}` : breaks) out.lineBreak(character);
      out.startLine();
    } else if (run === ' ' && mayWrap && out.isPastWidth && index > 0 && index < text.length - 1) out.startLine();
    else out.write(run);
  }
}

function writeDoubleQuoted(out: Output, text: string, mayWrap: boolean): void {
  const escaped = text.replace(ESCAPED, escapeCharacter);
  for (const { 0: run, index } of escaped.matchAll(/ +|[^ ]+/g)) {
    if (run.startsWith(' ') && mayWrap && out.isPastWidth && index > 0 && index < escaped.length - 1) {
      out.startLine();
      if (run.length > 1) out.write(`\\${run.slice(1)}`);
    } else out.write(run);
  }
}

function escapeCharacter(character: string): string {
  return (
    SHORT_ESCAPES.get(character) ?? escapeCodePoint(character).replace(/(?<=..)[a-f]/g, (hex) => hex.toUpperCase())
  );
}

/** A block that ends with blank lines needs `+`, and `...` if nothing follows it. */
export const keepsBlankLines = (text: string): boolean => /(?:^|[\n\u2028\u2029])[\n\u2028\u2029]$/.test(text);

function writeBlock(out: Output, text: string, style: '|' | '>'): void {
  const indentHint = /^[ \n\u2028\u2029]/.test(text) ? out.step : '';
  const chomping = keepsBlankLines(text) ? '+' : BREAK.test(text.slice(-1)) ? '' : '-';
  out.word(`${style}${indentHint}${chomping}`);
  out.lineBreak();
  let isIndentedLine = true;
  for (const { 0: run, 1: breaks, index } of text.matchAll(RUN)) {
    if (breaks) {
      const wouldFold = style === '>' && !isIndentedLine && /[^ ]/.test(text.charAt(index + run.length));
      for (const character of wouldFold && run.startsWith('\n') ? `\n${run}` : run) out.lineBreak(character);
    } else if (out.column === 0) {
      out.startLine();
      out.write(run);
      isIndentedLine = run.startsWith(' ');
    } else if (style === '>' && run.startsWith(' ') && !isIndentedLine) {
      out.write(run.slice(1));
      if (out.isPastWidth) out.startLine();
      else out.write(' ');
    } else out.write(run);
  }
}
