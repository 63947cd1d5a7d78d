import { compareText } from '../../text/strings.ts';
import { expectString, valueError, wrongType } from '../expect.ts';
import { PyObject, type Value } from '../value.ts';
import { formatOffset, type Moment, pad } from './calendar.ts';
import { DateMethod } from './method.ts';
import { strftime } from './strftime.ts';
import { PyTimeDelta } from './timedelta.ts';

export const TIME_FIELDS = ['hour', 'minute', 'second', 'microsecond'] as const;
const ISO_LENGTHS = new Map(Object.entries({ hours: 2, minutes: 5, seconds: 8, milliseconds: 12, microseconds: 15 }));

export function isoTime({ hour, minute, second, microsecond }: Moment, timespec = 'auto'): string {
  const length = timespec === 'auto' ? (microsecond ? 15 : 8) : ISO_LENGTHS.get(timespec);
  if (length === undefined) throw valueError(`unknown timespec '${timespec}'`);
  return `${pad(hour)}:${pad(minute)}:${pad(second)}.${pad(microsecond, 6)}`.slice(0, length);
}

/** As `repr` lists them: seconds and microseconds only where they are needed. */
export function writtenTime(moment: Moment): string {
  return TIME_FIELDS.slice(0, moment.microsecond ? 4 : moment.second ? 3 : 2)
    .map((field) => moment[field])
    .join(', ');
}

/** Python's datetime.time, without a zone. */
export class PyTime extends PyObject {
  readonly typeName = 'time';
  readonly moment: Moment;

  constructor(moment: Moment) {
    super();
    this.moment = { ...moment, year: 1900, month: 1, day: 1, offset: undefined };
  }

  repr(): string {
    return `datetime.time(${writtenTime(this.moment)})`;
  }

  override str(): string {
    return isoTime(this.moment);
  }

  override toData(): string {
    return this.str();
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override compare(other: Value): number | undefined {
    return other instanceof PyTime ? compareText(this.str(), other.str()) : undefined;
  }

  override getAttribute(name: string): Value | undefined {
    const { moment } = this;
    if (name === 'strftime')
      return new DateMethod(({ format = null }) => strftime(expectString(format), moment), ['format']);
    if (name === 'isoformat')
      return new DateMethod(({ timespec = 'auto' }) => isoTime(moment, expectString(timespec)), ['timespec']);
    const field = TIME_FIELDS.find((known) => known === name);
    return field && moment[field];
  }
}

export class PyTimeZone extends PyObject {
  readonly typeName = 'timezone';

  constructor(readonly offset: number) {
    super();
  }

  override str(): string {
    return this.offset === 0 ? 'UTC' : `UTC${formatOffset(this.offset, ':')}`;
  }

  repr(): string {
    return `datetime.timezone${this.offset === 0 ? '.utc' : `(${PyTimeDelta.ofSeconds(this.offset).repr()})`}`;
  }

  override equals(other: Value): boolean {
    return other instanceof PyTimeZone && other.offset === this.offset;
  }
}

export function offsetOf(zone: Value): number | undefined {
  if (zone !== null && !(zone instanceof PyTimeZone)) throw wrongType('a time zone', zone);
  return zone?.offset;
}
