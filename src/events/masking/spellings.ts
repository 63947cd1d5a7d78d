import { SHORTEST_SECRET } from '../../secrets/secrets.ts';
import { textToBytes } from '../../text/bytes.ts';
import { lettersOf } from './letters.ts';

const XML_ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Fewer letters would be found by chance, across the words of other text. */
const FEWEST_LETTERS = { phrase: SHORTEST_SECRET, word: 12, line: 20 };

export interface Spellings {
  /** Trimmed, split into lines or words, escaped, quoted or encoded. */
  readonly exact: readonly string[];
  /** Those that a fold or a split could break up, and that can be told by their letters alone. */
  readonly breakable: readonly string[];
}

/** The forms that a secret takes on its way to the output. */
export function spellingsOf(secret: string): Spellings {
  const whole = secret.trim().length >= SHORTEST_SECRET ? secret.trim() : secret;
  const lines = /[\r\n]/.test(whole) ? whole.split(/[\r\n]+/).map((line) => line.trim()) : [];
  const pieces = [whole, ...lines.filter((line) => line.length >= SHORTEST_SECRET)];
  const encoded = base64Of(whole);
  const asArguments = whole.replace(/\s+/g, '\n');
  const exact = [...pieces.flatMap((piece) => (/^[\w.-]+$/.test(piece) ? piece : escapesOf(piece))), ...encoded];
  const having = (fewest: number, texts: string[]) => texts.filter((text) => lettersOf(text).length >= fewest);
  return {
    exact: asArguments.length >= SHORTEST_SECRET ? [...exact, asArguments] : exact,
    breakable: [
      ...having(/[\s"'\\]/.test(whole) ? FEWEST_LETTERS.phrase : FEWEST_LETTERS.word, [whole]),
      ...having(FEWEST_LETTERS.line, lines),
      ...having(FEWEST_LETTERS.phrase, encoded),
    ],
  };
}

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
