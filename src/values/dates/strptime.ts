import { escapeRegExp } from '../../text/strings.ts';
import { valueError } from '../expect.ts';
import {
  clockSeconds,
  isValidMoment,
  MIDNIGHT,
  MONTHS,
  type Moment,
  momentAt,
  parseFraction,
  parseOffset,
  WEEKDAYS,
  weekday,
} from './calendar.ts';
import { COMPOSITES } from './strftime.ts';

type Fields = Readonly<Record<string, string | undefined>>;

const WEEK = '5[0-3]|[0-4]\\d|\\d';
const PATTERNS: Readonly<Record<string, string>> = {
  a: 'mon|tue|wed|thu|fri|sat|sun',
  A: WEEKDAYS.join('|'),
  b: 'jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec',
  B: MONTHS.join('|'),
  d: '3[01]|[12]\\d|0[1-9]|[1-9]| [1-9]',
  f: '\\d{1,6}',
  G: '\\d{4}',
  H: '2[0-3]|[01]\\d|\\d',
  I: '1[0-2]|0[1-9]|[1-9]| [1-9]',
  j: '36[0-6]|3[0-5]\\d|[12]\\d\\d|0[1-9]\\d|00[1-9]|[1-9]\\d|0[1-9]|[1-9]',
  m: '1[0-2]|0[1-9]|[1-9]',
  M: '[0-5]\\d|\\d',
  p: 'am|pm',
  S: '6[01]|[0-5]\\d|\\d',
  u: '[1-7]',
  U: WEEK,
  V: '5[0-3]|0[1-9]|[1-4]\\d|\\d',
  w: '[0-6]',
  W: WEEK,
  y: '\\d\\d',
  Y: '\\d{4}',
  z: '[-+]\\d\\d:?[0-5]\\d(?::?[0-5]\\d)?|Z',
  Z: '[a-z]{3,5}',
};

/** Python's datetime.strptime in the C locale. */
export function strptime(text: string, format: string): Moment {
  const match = patternOf(format).exec(text);
  if (!match) throw valueError(`time data '${text}' does not match format '${format}'`);
  if (match[0].length < text.length) throw valueError(`unconverted data remains: ${text.slice(match[0].length)}`);
  const fields = match.groups ?? {};
  const { H, I, p, M = 0, S = 0, f = '', z } = fields;
  const moment = {
    ...dateOf(fields),
    hour: I === undefined ? Number(H ?? 0) : (Number(I) % 12) + (p?.toLowerCase() === 'pm' ? 12 : 0),
    minute: Number(M),
    second: Number(S),
    microsecond: parseFraction(f),
    offset: z === undefined ? undefined : parseOffset(z),
  };
  if (!isValidMoment(moment)) throw valueError(`'${text}' is not a real date and time`);
  return moment;
}

function patternOf(format: string): RegExp {
  const seen = new Set<string>();
  const expanded = format.replace(/%(.)/gs, (directive, letter: string) =>
    'cxX'.includes(letter) ? (COMPOSITES[letter] ?? '').replace('%e', '%d') : directive,
  );
  const source = escapeRegExp(expanded).replace(/\s+|%(.?)/gs, (_, letter?: string) => {
    if (letter === undefined) return '\\s+';
    if (letter === '%') return '%';
    if (!PATTERNS[letter]) throw valueError(`'${letter}' is a bad directive in format '${format}'`);
    if (seen.has(letter)) throw valueError(`the format '${format}' has %${letter} twice`);
    seen.add(letter);
    return `(?<${letter}>${PATTERNS[letter]})`;
  });
  return new RegExp(`^${source}`, 'i');
}

function dateOf(fields: Fields): Pick<Moment, 'year' | 'month' | 'day'> {
  const { Y, G, y, m, b, B, d = 1 } = fields;
  const year = y === undefined ? Number(Y ?? G ?? 1900) : Number(y) + (Number(y) < 69 ? 2000 : 1900);
  const ordinal = fields.j === undefined ? dayFromWeek(year, fields) : Number(fields.j);
  if (ordinal !== undefined) return momentAt(clockSeconds({ year, month: 1, day: ordinal, ...MIDNIGHT }), 0);
  const monthName = b ?? B;
  return { year, month: monthName ? indexOfName(MONTHS, monthName) + 1 : Number(m ?? 1), day: Number(d) };
}

/** The day of the year, when both a week and a weekday are given. */
function dayFromWeek(year: number, { a, A, u, w, U, V, W }: Fields): number | undefined {
  const name = a ?? A;
  const day = name ? indexOfName(WEEKDAYS, name) : (Number(u ?? w) + 6) % 7;
  if (Number.isNaN(day) || (U ?? V ?? W) === undefined) return undefined;
  if (V !== undefined) return Number(V) * 7 + day - 3 - weekday({ year, month: 1, day: 4 });
  const shift = U === undefined ? 0 : 1;
  const first = (weekday({ year, month: 1, day: 1 }) + shift) % 7;
  const week = Number(U ?? W);
  return 1 + ((day + shift) % 7) + (week === 0 ? -first : ((7 - first) % 7) + 7 * (week - 1));
}

function indexOfName(names: readonly string[], start: string): number {
  return names.findIndex((name) => name.toLowerCase().startsWith(start.toLowerCase()));
}
