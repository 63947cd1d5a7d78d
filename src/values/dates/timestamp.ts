import { isValidMoment, parseFraction, parseOffset } from './calendar.ts';
import { PyDate, PyDateTime } from './datetime.ts';

const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|[-+]\d\d?(?::\d\d)?))?)?$/;

/** A date or time as YAML writes it; undefined when it is not one. */
export function parseTimestamp(text: string): PyDate | PyDateTime | undefined {
  const match = TIMESTAMP.exec(text);
  if (!match) return undefined;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match.slice(1, 7).map((n) => Number(n ?? 0));
  const [fraction = '', zone] = match.slice(7);
  const offset = zone === undefined ? undefined : parseOffset(zone);
  const moment = { year, month, day, hour, minute, second, microsecond: parseFraction(fraction), offset };
  if (!isValidMoment(moment)) return undefined;
  return match[4] === undefined ? new PyDate(moment) : new PyDateTime(moment);
}
