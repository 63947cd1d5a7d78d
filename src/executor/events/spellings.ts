import { SHORTEST_SECRET } from '../../values/secrets.ts';
import { textToBytes } from '../../values/text.ts';

const XML_ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** A longer secret is a file. Escaping all of it in every way would take seconds and gigabytes. */
const LONGEST_VALUE = 1 << 16;

/** The forms that a secret takes on its way to the output: trimmed, split into lines, escaped, quoted or encoded. */
export function spellingsOf(secret: string): Set<string> {
  const pieces = new Set([secret.trim(), ...secret.split(/[\r\n]+/).map((line) => line.trim())]);
  const long = [...pieces].filter((piece) => piece.length >= SHORTEST_SECRET);
  const written = long.length > 0 ? long : [secret];
  const isFile = secret.length > LONGEST_VALUE;
  const mayBeEscaped = (piece: string) => !/^[\w.-]+$/.test(piece) && (!isFile || isLineOfText(piece));
  return new Set([
    ...written.flatMap((piece) => (mayBeEscaped(piece) ? escapesOf(piece) : piece)),
    ...base64Of(written[0] ?? secret),
  ]);
}

/** A lone surrogate stands for a byte that is not UTF-8. */
const isLineOfText = (piece: string) => !/[\0\r\n\p{Surrogate}]/u.test(piece);

function escapesOf(text: string): string[] {
  const json = JSON.stringify(text).slice(1, -1);
  const python = json.replaceAll('\\"', '"');
  const xml = text.replace(/[&<>]/g, (character) => XML_ENTITIES[character] ?? character);
  return [
    text,
    json,
    json.replace(/[^\0-\x7f]/g, (unit) => `\\u${hexOf(unit).padStart(4, '0')}`),
    json.replace(/[&<>]/g, (unit) => `\\u00${hexOf(unit)}`), // as Go writes JSON
    json.replaceAll('/', '\\/'), // as PHP does
    JSON.stringify(json).slice(1, -1),
    python,
    python.replaceAll("'", "\\'"),
    text.replaceAll("'", "''"),
    text.replaceAll("'", `'\\''`),
    text.replaceAll("'", `'"'"'`),
    xml,
    xml.replaceAll('"', '&#34;').replaceAll("'", '&#39;'),
    ...urlEscapesOf(text),
  ];
}

/** Python escapes five characters that JavaScript does not; a path keeps its slashes, and a form has + for a space. */
function urlEscapesOf(text: string): string[] {
  const javaScript = encodeURIComponent(Buffer.from(text).toString());
  const python = javaScript.replace(/[!'()*]/g, (character) => `%${hexOf(character).toUpperCase()}`);
  return [javaScript, python].flatMap((url) => [url, url.replaceAll('%2F', '/'), url.replaceAll('%20', '+')]);
}

/** Alone, and inside a longer text, where it starts at one of three offsets and shares a character at each end. */
function base64Of(text: string): string[] {
  const bytes = textToBytes(text);
  const after = (offset: number) => Buffer.concat([Buffer.alloc(offset), bytes]).toString('base64');
  const inner = (offset: number) =>
    after(offset).slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
  return [after(0), inner(0), inner(1), inner(2)];
}

const hexOf = (character: string) => character.charCodeAt(0).toString(16);
