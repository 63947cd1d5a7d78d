import { expectInt, expectString, valueError } from '../expect.ts';
import { namedTuple } from '../named-tuple.ts';
import { str } from '../repr.ts';
import { Float, type List, PyObject, type Value } from '../value.ts';
import {
  clockSeconds,
  dayNumber,
  dayOfYear,
  epochNow,
  epochSeconds,
  formatOffset,
  isoWeek,
  isValidMoment,
  localOffset,
  MIDNIGHT,
  type Moment,
  momentAt,
  momentOfEpoch,
  pad,
  SECONDS_PER_DAY,
  weekday,
} from './calendar.ts';
import { classMethod } from './class-methods.ts';
import { type Arguments, DateMethod } from './method.ts';
import { strftime } from './strftime.ts';
import { isoTime, offsetOf, PyTime, PyTimeZone, TIME_FIELDS, writtenTime } from './time.ts';
import { floorDivide, PyTimeDelta } from './timedelta.ts';

const DATE_FIELDS = ['year', 'month', 'day'] as const;
const FIELDS = [...DATE_FIELDS, ...TIME_FIELDS] as const;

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
        return new DateMethod(() => namedTuple({ ...isoWeek(moment), weekday: weekday(moment) + 1 }));
      case 'timetuple':
        return new DateMethod(() => timeTuple(moment));
      case 'toordinal':
        return new DateMethod(() => dayNumber(moment.year, moment.month, moment.day) - dayNumber(1, 1, 0));
      case 'replace':
        return new DateMethod((changes) => this.#replace(changes), [...this.fields, 'tzinfo']);
      default: {
        const field = this.fields.find((known) => known === name);
        return field ? moment[field] : classMethod(name, (made) => this.at(made));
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
    return new PyDateTime({ ...momentOfEpoch(epoch, utc ? 0 : undefined), offset: undefined });
  }

  static now(options?: { utc?: boolean }): PyDateTime {
    return PyDateTime.fromEpoch(epochNow(), options);
  }

  isoformat(separator = 'T', timespec = 'auto'): string {
    const { offset } = this.moment;
    return (
      isoDate(this.moment) +
      separator +
      isoTime(this.moment, timespec) +
      (offset === undefined ? '' : formatOffset(offset, ':'))
    );
  }

  override str(): string {
    return this.isoformat(' ');
  }

  repr(): string {
    const { year, month, day, offset } = this.moment;
    const zone = offset === undefined ? '' : `, tzinfo=${new PyTimeZone(offset).repr()}`;
    return `datetime.datetime(${year}, ${month}, ${day}, ${writtenTime(this.moment)}${zone})`;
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
      case 'time':
        return new DateMethod(() => new PyTime(moment));
      case 'tzname':
        return new DateMethod(() => (moment.offset === undefined ? null : new PyTimeZone(moment.offset).str()));
      case 'tzinfo':
        return moment.offset === undefined ? null : new PyTimeZone(moment.offset);
      case 'utcoffset':
        return new DateMethod(() => (moment.offset === undefined ? null : PyTimeDelta.ofSeconds(moment.offset)));
      case 'astimezone':
        return new DateMethod(({ tz = null }) => this.#inZone(offsetOf(tz)), ['tz']);
      default:
        return super.getAttribute(name);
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

function timeTuple(moment: Moment): List {
  const { year: tm_year, month: tm_mon, day: tm_mday, hour: tm_hour, minute: tm_min, second: tm_sec } = moment;
  const inYear = { tm_wday: weekday(moment), tm_yday: dayOfYear(moment), tm_isdst: -1 };
  return namedTuple({ tm_year, tm_mon, tm_mday, tm_hour, tm_min, tm_sec, ...inYear });
}

const isoDate = ({ year, month, day }: Moment) => `${pad(year, 4)}-${pad(month)}-${pad(day)}`;
