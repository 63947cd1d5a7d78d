const ESCAPE = /\\(?:(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([0-7]{1,3})|(.))/gs;

/** What follows a backslash in a Python string, and what the pair stands for. */
export const SIMPLE_ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\\': '\\',
};

/**
 * Decodes Python's backslash escapes; one that Python does not know stays as it is. Octal escapes and escaped line
 * ends count only `inLiteral`: elsewhere `\1` is more likely a back reference.
 */
export function decodeEscapes(text: string, { inLiteral = true } = {}): string {
  if (!text.includes('\\')) return text;
  return text.replace(ESCAPE, (whole, hex?: string, octal?: string, other = '') => {
    if (hex) return String.fromCodePoint(Number.parseInt(hex.slice(1), 16));
    if (octal) return inLiteral ? String.fromCharCode(Number.parseInt(octal, 8)) : whole;
    if (other === '\n' && inLiteral) return '';
    return other === '"' || other === "'" ? other : (SIMPLE_ESCAPES[other] ?? whole);
  });
}
