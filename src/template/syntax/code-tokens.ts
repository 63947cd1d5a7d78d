// The tokens inside a tag. Their types are the names that nunjucks' parser expects.
import { SyntaxProblem } from './options.ts';

export const PUNCTUATION: ReadonlyMap<string, string> = new Map([
  ['(', 'left-paren'],
  [')', 'right-paren'],
  ['[', 'left-bracket'],
  [']', 'right-bracket'],
  ['{', 'left-curly'],
  ['}', 'right-curly'],
  [',', 'comma'],
  [':', 'colon'],
  ['|', 'pipe'],
]);

const RULES: readonly (readonly [type: string, pattern: RegExp])[] = [
  ['symbol', /[A-Za-z_]\w*(?![\w\x80-\uffff])/y],
  ['operator', /\/\/|\*\*|[=!<>]=|[-+*/%~<>=.,:|()[\]{}]/y],
  ['string', /'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"/sy],
  // After a dot, digits are an index: `rows.0.1`.
  ['float', /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?e[+-]?\d+(?:_\d+)*|\.\d+(?:_\d+)*)/iy],
  ['int', /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy],
];

export function matchAt(pattern: RegExp, text: string, index: number): RegExpExecArray | null {
  pattern.lastIndex = index;
  return pattern.exec(text);
}

export function scanCode(source: string, index: number): { type: string; text: string } {
  for (const [type, pattern] of RULES) {
    const text = matchAt(pattern, source, index)?.[0];
    if (text) return { type: PUNCTUATION.get(text) ?? type, text };
  }
  // Names in other scripts come last and stay out of the table, because this pattern is slow to build.
  const name = matchAt(/[\p{ID_Start}_]\p{ID_Continue}*/uy, source, index)?.[0];
  if (name) return { type: 'symbol', text: name };
  const character = source.charAt(index);
  throw new SyntaxProblem(
    `'"`.includes(character) ? 'this string is never closed' : `unexpected '${character}'`,
    index,
  );
}
