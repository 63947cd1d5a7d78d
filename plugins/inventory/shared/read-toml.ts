// smol-toml gives JavaScript's objects and dates. Those put keys such as 443 first, drop microseconds, and turn
// 30 February into March. So it is shown stand-ins for numeric keys and for dates, on the same lines.

import { PyTime, parseTimestamp, type SourceFile, sourceLines } from 'fettle/internal';
import { Float, int, PyDateTime, type Value } from 'fettle/plugin';
import { parse, TomlError } from 'smol-toml';
import { malformed } from './source.ts';

const MARK = '\0';
const WRITTEN_MARK = '\\u0000';

const LONG_TEXT = /"""(?:\\.|[^\\])*?"{3,5}|'''.*?'{3,5}|#[^\n]*/s;
const WORD = /[\w-]+|"[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*'/g;
const DOTTED = `(?:${WORD.source})(?:[ \\t]*\\.[ \\t]*(?:${WORD.source}))*`;
const TIME = /\d\d:\d\d(?::\d\d(?:\.\d+)?)?/;
const MOMENT = new RegExp(`^(?:(\\d{4}-\\d\\d-\\d\\d)[T ]?)?(${TIME.source})?(Z|[-+]\\d\\d:\\d\\d)?$`, 'i');
const TIMED = `(?:\\d{4}-\\d\\d-\\d\\d[Tt ])?${TIME.source}[-+:\\w]*`;
const TOKEN = new RegExp(`${LONG_TEXT.source}|=[ \\t]*\\[|[[\\]]|(${TIMED}|${DOTTED})(?=([ \\t]*=)|)`, 'gs');

export function readToml(file: SourceFile): Value {
  const errorAt = (line: number, summary: string) => malformed(summary, [...sourceLines(file)][line - 1]?.span);
  const text = file.text.replaceAll('\r\n', '\n');
  const moments: Value[] = [];
  const marked = replaceWords(text, (word, isKey, at) => {
    if (isKey) return word.replace(WORD, (part) => part.replace(/^["']?(\d+)["']?$/, `"${WRITTEN_MARK}$1"`));
    const match = MOMENT.exec(word);
    if (!match?.[1] && !match?.[2]) return word;
    const moment = momentOf(match);
    if (!moment) throw errorAt(text.slice(0, at).split('\n').length, 'Invalid TOML document: invalid date');
    return `{"${WRITTEN_MARK}"=${moments.push(moment) - 1}}`;
  });
  try {
    return fromToml(parse(marked, { integersAsBigInt: true }), moments);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the library's message quotes the file, which may be a vault.
    throw errorAt(error.line, error.message.split('\n', 1)[0] ?? '');
  }
}

/** Replaces each key, dotted or not, and each value that is not a list, a table or a long string. */
function replaceWords(text: string, replace: (word: string, isKey: boolean, at: number) => string): string {
  let openLists = 0;
  let inHeader = false;
  return text.replace(TOKEN, (token, word: string | undefined, equalSign: string | undefined, at: number) => {
    if (word !== undefined) return replace(word, inHeader || equalSign !== undefined, at);
    if (openLists === 0 && (token === '[' || token === ']')) inHeader = token === '[';
    else if (token === '[' || token.startsWith('=')) openLists++;
    else if (token === ']') openLists--;
    return token;
  });
}

function momentOf([, date, time, zone = '']: RegExpExecArray): Value | undefined {
  const clock = time ? `T${time.padEnd(8, ':00')}` : '';
  const moment = parseTimestamp((date ?? '2000-01-01') + clock + zone.toUpperCase());
  if (date) return moment;
  return moment instanceof PyDateTime && !zone ? new PyTime(moment.moment) : undefined;
}

function fromToml(value: unknown, moments: readonly Value[]): Value {
  if (typeof value === 'bigint') return int(value);
  if (typeof value === 'number') return new Float(value);
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (Array.isArray(value)) return value.map((item) => fromToml(item, moments));
  if (value instanceof Date) throw malformed('Invalid TOML document: invalid date');
  const entries = Object.entries(value ?? {});
  if (entries[0]?.[0] === MARK) return moments[Number(entries[0][1])] ?? null;
  return new Map(entries.map(([key, item]) => [key.startsWith(MARK) ? key.slice(1) : key, fromToml(item, moments)]));
}
