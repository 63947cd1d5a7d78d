import { expectInt, expectNumber, expectString, valueError, wrongType } from '../expect.ts';
import { str } from '../repr.ts';
import { Float, PyObject, tuple, type Value } from '../value.ts';
import {
  clockSeconds,
  dayNumber,
  epochSeconds,
  formatOffset,
  isoWeek,
  isValidMoment,
  localOffset,
  MIDNIGHT,
  type Moment,
  momentAt,
  pad,
  SECONDS_PER_DAY,
  weekday,
} from './calendar.ts';
import { type Arguments, DateMethod } from './method.ts';
import { strftime } from './strftime.ts';
import { strptime } from './strptime.ts';
import { floorDivide, PyTimeDelta } from './timedelta.ts';

const DATE_FIELDS = ['year', 'month', 'day'] as const;
const FIELDS = [...DATE_FIELDS, 'hour', 'minute', 'second', 'microsecond'] as const;
const ISO_LENGTHS = new Map(Object.entries({ hours: 2, minutes: 5, seconds: 8, milliseconds: 12, microseconds: 15 }));

/** What dates and datetimes share. */
abstract class CalendarValue extends PyObject {
  constructor(readonly moment: Moment) {
    super();
    if (!isValidMoment(moment)) throw valueError('the date or time is out of range');
  }

  abstract isoformat(): string;
  protected abstract get fields(): readonly (typeof FIELDS)[number][];
  protected abstract at(moment: Moment): CalendarValue;
  protected abstract shifted(microseconds: bigint): CalendarValue;

  override toData(): string {
    return this.isoformat();
  }

  override format(spec: string): string {
    return spec === '' ? str(this) : strftime(spec, this.moment);
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override compare(other: Value): number | undefined {
    const difference = this.#minus(other);
    return difference === undefined ? undefined : Number(difference);
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (operator === '+' && other instanceof PyTimeDelta) return this.shifted(other.microseconds);
    if (operator !== '-' || reflected) return undefined;
    if (other instanceof PyTimeDelta) return this.shifted(-other.microseconds);
    const difference = this.#minus(other);
    return difference === undefined ? undefined : new PyTimeDelta(difference);
  }

  override getAttribute(name: string): Value | undefined {
    const { moment } = this;
    switch (name) {
      case 'strftime':
        return new DateMethod(({ format = null }) => strftime(expectString(format), moment), ['format']);
      case 'isoformat':
        return new DateMethod(() => this.isoformat());
      case 'ctime':
        return new DateMethod(() => strftime('%c', moment));
      case 'weekday':
        return new DateMethod(() => weekday(moment));
      case 'isoweekday':
        return new DateMethod(() => weekday(moment) + 1);
      case 'isocalendar':
        return new DateMethod(() => tuple([isoWeek(moment).year, isoWeek(moment).week, weekday(moment) + 1]));
      case 'toordinal':
        return new DateMethod(() => dayNumber(moment.year, moment.month, moment.day) - dayNumber(1, 1, 0));
      case 'replace':
        return new DateMethod((changes) => this.#replace(changes), [...this.fields, 'tzinfo']);
      default: {
        const field = this.fields.find((known) => known === name);
        return field && moment[field];
      }
    }
  }

  #replace({ tzinfo, ...changes }: Arguments): CalendarValue {
    const fields = Object.entries(changes).map(([name, value = null]) => [name, expectInt(value)]);
    const offset = tzinfo === undefined ? this.moment.offset : offsetOf(tzinfo);
    return this.at({ ...this.moment, ...Object.fromEntries(fields), offset });
  }

  /** In microseconds. A naive time and one with a zone have no difference, nor do a date and a datetime. */
  #minus(other: Value): bigint | undefined {
    if (!(other instanceof CalendarValue) || other.typeName !== this.typeName) return undefined;
    const [a, b] = [this.moment, other.moment];
    if ((a.offset === undefined) !== (b.offset === undefined)) return undefined;
    const seconds = clockSeconds(a) - (a.offset ?? 0) - clockSeconds(b) + (b.offset ?? 0);
    return BigInt(seconds) * 1_000_000n + BigInt(a.microsecond - b.microsecond);
  }
}

/** Python's datetime.date. */
export class PyDate extends CalendarValue {
  readonly typeName = 'date';

  constructor({ year, month, day }: Pick<Moment, 'year' | 'month' | 'day'>) {
    super({ year, month, day, ...MIDNIGHT });
  }

  isoformat(): string {
    return isoDate(this.moment);
  }

  override str(): string {
    return this.isoformat();
  }

  repr(): string {
    return `datetime.date(${DATE_FIELDS.map((field) => this.moment[field]).join(', ')})`;
  }

  protected get fields() {
    return DATE_FIELDS;
  }

  protected at(moment: Moment): PyDate {
    return new PyDate(moment);
  }

  protected shifted(microseconds: bigint): PyDate {
    const days = Number(microseconds / 1_000_000n / BigInt(SECONDS_PER_DAY));
    return new PyDate(momentAt(clockSeconds(this.moment) + days * SECONDS_PER_DAY, 0));
  }
}

/** Python's datetime.datetime. */
export class PyDateTime extends CalendarValue {
  readonly typeName = 'datetime';

  /** The naive time that the controller's clock, or one on UTC, shows at `epoch` seconds. */
  static fromEpoch(epoch: number, { utc = false } = {}): PyDateTime {
    const microseconds = Math.round(epoch * 1e6);
    const seconds = Math.floor(microseconds / 1e6);
    const moment = momentAt(seconds, utc ? 0 : localOffset(seconds), microseconds - seconds * 1e6);
    return new PyDateTime({ ...moment, offset: undefined });
  }

  static now(options?: { utc?: boolean }): PyDateTime {
    return PyDateTime.fromEpoch((performance.timeOrigin + performance.now()) / 1000, options);
  }

  isoformat(separator = 'T', timespec = 'auto'): string {
    const { hour, minute, second, microsecond, offset } = this.moment;
    const length = timespec === 'auto' ? (microsecond ? 15 : 8) : ISO_LENGTHS.get(timespec);
    if (length === undefined) throw valueError(`unknown timespec '${timespec}'`);
    const time = `${pad(hour)}:${pad(minute)}:${pad(second)}.${pad(microsecond, 6)}`.slice(0, length);
    return isoDate(this.moment) + separator + time + (offset === undefined ? '' : formatOffset(offset, ':'));
  }

  override str(): string {
    return this.isoformat(' ');
  }

  repr(): string {
    const { second, microsecond, offset } = this.moment;
    const shown = FIELDS.slice(0, microsecond ? 7 : second ? 6 : 5).map((field) => this.moment[field]);
    const zone = offset === undefined ? '' : `, tzinfo=${new PyTimeZone(offset).repr()}`;
    return `datetime.datetime(${shown.join(', ')}${zone})`;
  }

  override getAttribute(name: string): Value | undefined {
    const { moment } = this;
    switch (name) {
      case 'isoformat':
        return new DateMethod(
          ({ sep = 'T', timespec = 'auto' }) => this.isoformat(expectString(sep), expectString(timespec)),
          ['sep', 'timespec'],
        );
      case 'timestamp':
        return new DateMethod(() => new Float(epochSeconds(moment) + moment.microsecond / 1e6));
      case 'date':
        return new DateMethod(() => new PyDate(moment));
      case 'tzinfo':
        return moment.offset === undefined ? null : new PyTimeZone(moment.offset);
      case 'utcoffset':
        return new DateMethod(() => (moment.offset === undefined ? null : PyTimeDelta.ofSeconds(moment.offset)));
      case 'astimezone':
        return new DateMethod(({ tz = null }) => this.#inZone(offsetOf(tz)), ['tz']);
      default:
        return classMethod(name) ?? super.getAttribute(name);
    }
  }

  protected get fields() {
    return FIELDS;
  }

  protected at(moment: Moment): PyDateTime {
    return new PyDateTime(moment);
  }

  protected shifted(microseconds: bigint): PyDateTime {
    const total = microseconds + BigInt(this.moment.microsecond);
    const seconds = floorDivide(total, 1_000_000n);
    const moment = momentAt(clockSeconds(this.moment) + Number(seconds), 0, Number(total - seconds * 1_000_000n));
    return new PyDateTime({ ...moment, offset: this.moment.offset });
  }

  #inZone(offset: number | undefined): PyDateTime {
    const epoch = epochSeconds(this.moment);
    return new PyDateTime(momentAt(epoch, offset ?? localOffset(epoch), this.moment.microsecond));
  }
}

/** Templates cannot name the class, so they reach these through an instance: `now().fromtimestamp(0)`. */
function classMethod(name: string): DateMethod | undefined {
  if (name === 'strptime') {
    const parse = ({ text = null, format = null }: Arguments) => strptime(expectString(text), expectString(format));
    return new DateMethod((args) => new PyDateTime(parse(args)), ['text', 'format']);
  }
  if (name !== 'fromtimestamp' && name !== 'utcfromtimestamp') return undefined;
  const utc = name.startsWith('utc');
  return new DateMethod(
    ({ timestamp = null }) => PyDateTime.fromEpoch(expectNumber(timestamp), { utc }),
    ['timestamp'],
  );
}

class PyTimeZone extends PyObject {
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

function offsetOf(zone: Value): number | undefined {
  if (zone !== null && !(zone instanceof PyTimeZone)) throw wrongType('a time zone', zone);
  return zone?.offset;
}

const isoDate = ({ year, month, day }: Moment) => `${pad(year, 4)}-${pad(month)}-${pad(day)}`;
