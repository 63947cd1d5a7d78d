/** A reading of a calendar and clock. */
export interface Moment {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly hour: number;
  readonly minute: number;
  readonly second: number;
  readonly microsecond: number;
  /** Seconds east of UTC. Without it the moment is naive, and is taken as local time where a zone is needed. */
  readonly offset?: number;
}

export const MIDNIGHT = { hour: 0, minute: 0, second: 0, microsecond: 0 } as const;
export const SECONDS_PER_DAY = 86_400;
export const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);

export const pad = (number: number, width = 2): string => String(number).padStart(width, '0');

/** Days since 1970 began. Fields past their range carry over. */
export function dayNumber(year: number, month: number, day: number): number {
  return new Date(0).setUTCFullYear(year, month - 1, day) / 1000 / SECONDS_PER_DAY;
}

/** Whole seconds since 1970 began on the moment's own clock. */
export function clockSeconds({ year, month, day, hour, minute, second }: Moment): number {
  return dayNumber(year, month, day) * SECONDS_PER_DAY + hour * 3600 + minute * 60 + second;
}

export function epochSeconds(moment: Moment): number {
  if (moment.offset !== undefined) return clockSeconds(moment) - moment.offset;
  const local = new Date(2000, 0, 1, 12);
  local.setFullYear(moment.year, moment.month - 1, moment.day);
  return local.setHours(moment.hour, moment.minute, moment.second) / 1000;
}

/** The controller's offset from UTC at that time. */
export const localOffset = (epoch: number): number => 0 - Math.round(new Date(epoch * 1000).getTimezoneOffset() * 60);

/** What a clock `offset` seconds east of UTC shows at that time. */
export function momentAt(epoch: number, offset: number, microsecond = 0): Moment {
  const date = new Date((epoch + offset) * 1000);
  return {
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: date.getUTCHours(),
    minute: date.getUTCMinutes(),
    second: date.getUTCSeconds(),
    microsecond,
    offset,
  };
}

export const microsecondsNow = (): number => Math.round((performance.timeOrigin + performance.now()) * 1000);
export const epochNow = (): number => microsecondsNow() / 1e6;

/** `momentAt` for a time with a fraction. Without an offset, it is what the controller's clock shows. */
export function momentOfEpoch(epoch: number, offset?: number): Moment {
  const microseconds = Math.round(epoch * 1e6);
  const seconds = Math.floor(microseconds / 1e6);
  return { ...momentAt(seconds, offset ?? localOffset(seconds), microseconds - seconds * 1e6), offset };
}

export function isValidMoment(moment: Moment): boolean {
  const { year, microsecond, offset = 0 } = moment;
  const settled = momentAt(clockSeconds(moment), 0);
  const carries = (['year', 'month', 'day', 'hour', 'minute'] as const).some((name) => settled[name] !== moment[name]);
  const inRange = year >= 1 && year <= 9999 && microsecond >= 0 && microsecond < 1e6;
  return !carries && inRange && Math.abs(offset) < SECONDS_PER_DAY;
}

/** Monday is 0. */
export function weekday({ year, month, day }: Pick<Moment, 'year' | 'month' | 'day'>): number {
  return (((dayNumber(year, month, day) + 3) % 7) + 7) % 7;
}

export const dayOfYear = ({ year, month, day }: Moment): number => dayNumber(year, month, day) - dayNumber(year, 1, 0);

/** A week belongs to the year of its Thursday. */
export function isoWeek(moment: Moment): { year: number; week: number } {
  const thursday = momentAt(clockSeconds({ ...moment, day: moment.day + 3 - weekday(moment) }), 0);
  return { year: thursday.year, week: Math.ceil(dayOfYear(thursday) / 7) };
}

/** `+0530`, or with a separator `+05:30`. */
export function formatOffset(offset: number, separator: string): string {
  const size = Math.abs(offset);
  const parts = [Math.floor(size / 3600), Math.floor(size / 60) % 60, ...(size % 60 ? [size % 60] : [])];
  return (offset < 0 ? '-' : '+') + parts.map((part) => pad(part)).join(separator);
}

/** Reads `Z`, `+5`, `-0530` or `+05:30:15`. */
export function parseOffset(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = (text.match(/\d\d?/g) ?? []).map(Number);
  const size = hours * 3600 + minutes * 60 + seconds;
  return text.startsWith('-') ? 0 - size : size;
}

/** From a match whose groups are the year to the second, then the fraction and the zone. */
export function momentOfMatch(match: RegExpExecArray): Moment {
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match.slice(1, 7).map((n) => Number(n ?? 0));
  const [fraction = '', zone] = match.slice(7);
  const offset = zone === undefined ? undefined : parseOffset(zone);
  return { year, month, day, hour, minute, second, microsecond: parseFraction(fraction), offset };
}

/** The microseconds in the digits after a decimal point. */
export const parseFraction = (digits: string): number => Number(digits.slice(0, 6).padEnd(6, '0'));
