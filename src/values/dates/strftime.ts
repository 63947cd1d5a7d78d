import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { unlessItFails } from '../../helpers/unless-it-fails.ts';
import { valueError } from '../expect.ts';
import {
  dayOfYear,
  epochSeconds,
  formatOffset,
  isoWeek,
  localOffset,
  MONTHS,
  type Moment,
  momentAt,
  pad,
  parseOffset,
  WEEKDAYS,
  weekday,
} from './calendar.ts';

const DIRECTIVE = /%([-_0^#]*)(\d{0,3})[EO]?(.)/gs;

/** Directives that stand for several others, in the C locale. */
export const COMPOSITES: Readonly<Record<string, string>> = {
  c: '%a %b %e %H:%M:%S %Y',
  D: '%m/%d/%y',
  F: '%Y-%m-%d',
  r: '%I:%M:%S %p',
  R: '%H:%M',
  T: '%H:%M:%S',
  x: '%m/%d/%y',
  X: '%H:%M:%S',
};

const NUMBERS: Readonly<Record<string, [read: (moment: Moment) => number, width: number, fill?: ' ']>> = {
  C: [({ year }) => Math.floor(year / 100), 1],
  d: [({ day }) => day, 2],
  e: [({ day }) => day, 2, ' '],
  g: [(moment) => isoWeek(moment).year % 100, 2],
  G: [(moment) => isoWeek(moment).year, 1],
  H: [({ hour }) => hour, 2],
  I: [({ hour }) => hour % 12 || 12, 2],
  j: [dayOfYear, 3],
  k: [({ hour }) => hour, 2, ' '],
  l: [({ hour }) => hour % 12 || 12, 2, ' '],
  m: [({ month }) => month, 2],
  M: [({ minute }) => minute, 2],
  s: [epochSeconds, 1, ' '],
  S: [({ second }) => second, 2],
  u: [(moment) => weekday(moment) + 1, 1],
  U: [(moment) => Math.floor((dayOfYear(moment) + 6 - ((weekday(moment) + 1) % 7)) / 7), 2],
  V: [(moment) => isoWeek(moment).week, 2],
  w: [(moment) => (weekday(moment) + 1) % 7, 1],
  W: [(moment) => Math.floor((dayOfYear(moment) + 6 - weekday(moment)) / 7), 2],
  y: [({ year }) => year % 100, 2],
  Y: [({ year }) => year, 1],
};

const WORDS: Readonly<Record<string, (moment: Moment) => string | undefined>> = {
  a: (moment) => WEEKDAYS[weekday(moment)]?.slice(0, 3),
  A: (moment) => WEEKDAYS[weekday(moment)],
  b: ({ month }) => MONTHS[month - 1]?.slice(0, 3),
  B: ({ month }) => MONTHS[month - 1],
  h: ({ month }) => MONTHS[month - 1]?.slice(0, 3),
  n: () => '\n',
  p: ({ hour }) => (hour < 12 ? 'AM' : 'PM'),
  P: ({ hour }) => (hour < 12 ? 'am' : 'pm'),
  t: () => '\t',
  z: ({ offset }) => (offset === undefined ? '' : formatOffset(offset, '')),
  Z: ({ offset }) => (offset === undefined ? '' : `UTC${offset === 0 ? '' : formatOffset(offset, ':')}`),
  '%': () => '%',
};

/** Python's datetime.strftime, which fills in `%f` and `%:z` and leaves the rest to C. */
export function strftime(format: string, moment: Moment): string {
  const offset = moment.offset === undefined ? '' : formatOffset(moment.offset, ':');
  const own: Record<string, string> = { '%f': pad(moment.microsecond, 6), '%:z': offset };
  return formatAsC(
    format.replace(/%(?:%|f|:z)/g, (directive) => own[directive] ?? directive),
    moment,
  );
}

/** As glibc does in the C locale. A directive that it does not know stays as it is. */
function formatAsC(format: string, moment: Moment, zoneName?: () => string): string {
  return format.replace(DIRECTIVE, (directive, flags: string, width: string, letter: string) => {
    const padding = flags.replace(/[\^#]/g, '').at(-1);
    const number = NUMBERS[letter];
    if (number) {
      const [read, usualWidth, usualFill = '0'] = number;
      const fill = padding === '0' ? '0' : padding ? ' ' : usualFill;
      return String(read(moment)).padStart(Math.max(Number(width), padding === '-' ? 0 : usualWidth), fill);
    }
    const composite = COMPOSITES[letter];
    const word = letter === 'Z' && zoneName ? zoneName() : WORDS[letter]?.(moment);
    const text = composite ? formatAsC(composite, moment) : word;
    return text === undefined
      ? directive
      : recase(text, flags, letter).padStart(Number(width), padding === '0' ? '0' : ' ');
  });
}

function recase(text: string, flags: string, letter: string): string {
  if (letter === 'P' || (flags.includes('#') && 'pZ'.includes(letter))) return text.toLowerCase();
  return flags.includes('^') || (flags.includes('#') && 'aAbBh'.includes(letter)) ? text.toUpperCase() : text;
}

/** Python's time.strftime: formats `epoch` seconds in the controller's time zone, or in UTC. */
export function formatEpoch(format: string, epoch: number, { utc = false } = {}): string {
  const seconds = Math.floor(epoch);
  const offset = utc ? 0 : localOffset(seconds);
  const moment = momentAt(seconds, offset);
  if (Number.isNaN(moment.year)) throw valueError('the time is out of range');
  return formatAsC(format, moment, () => (utc ? 'GMT' : localZoneName(offset)));
}

/** Intl does not know abbreviations such as CEST, but a zone's file ends with a rule that names them. */
function localZoneName(offset: number): string {
  const zone = process.env.TZ?.replace(/^:/, '') ?? '/etc/localtime';
  const [, standard = 'UTC', west = '0', summer] =
    /^<?([A-Za-z]+|[-+]\d+)>?([-+]?[\d:]+)<?([A-Za-z]+|[-+]\d+)?/.exec(zoneRule(zone)) ?? [];
  return summer && offset !== -parseOffset(west) ? summer : standard;
}

function zoneRule(zone: string): string {
  const file = unlessItFails(() => readFileSync(resolve('/usr/share/zoneinfo', zone), 'latin1'));
  // TZ may be the rule itself.
  return file === undefined ? zone : (file.split('\n').at(-2) ?? '');
}
