import { isValidMoment, momentOfMatch } from './calendar.ts';
import { PyDate, PyDateTime } from './datetime.ts';

const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|[-+]\d\d?(?::\d\d)?))?)?$/;

/** A date or time as YAML writes it; undefined when it is not one. */
export function parseTimestamp(text: string): PyDate | PyDateTime | undefined {
  const match = TIMESTAMP.exec(text);
  if (!match) return undefined;
  const moment = momentOfMatch(match);
  if (!isValidMoment(moment)) return undefined;
  return match[4] === undefined ? new PyDate(moment) : new PyDateTime(moment);
}
