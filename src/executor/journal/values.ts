// Values as JSON, with their types. What JSON has no word for is an object, whose first key says what it is.
import type { Moment } from '../../values/dates/calendar.ts';
import { PyDate, PyDateTime } from '../../values/dates/datetime.ts';
import { PyTime, PyTimeZone } from '../../values/dates/time.ts';
import { PyTimeDelta } from '../../values/dates/timedelta.ts';
import { Template, Vaulted } from '../../values/deferred.ts';
import type { Json } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import { type Dict, Float, isDict, isList, type List, Tuple, tuple, type Value } from '../../values/value.ts';
import { Withheld } from '../../values/withheld.ts';
import type { Unwritable } from './unwritable.ts';

/** Of one value, in characters. Each item of a list or dict counts as a few. */
const LARGEST = 100_000_000;
const ITEM_SIZE = 10;
const WITHOUT_PASSWORD = 'and the run had no vault password to encrypt it with';

class TooLarge extends Error {}

/** Stores what one task gave. Without `secrets`, a vault password guards the journal, and nothing has to be left out. */
export class Storer {
  #left = 0;

  constructor(
    private readonly secrets: Unwritable | undefined,
    private readonly task: string,
    private readonly noLog: boolean,
  ) {}

  /** The keys are names of variables, or of the fields of `owner`, and so no secret. */
  named(values: Dict, owner?: string, isOpen: (name: Value, value: Value) => boolean = () => false): Json {
    const entries = [...values].flatMap(([name, value]) => {
      const path = owner === undefined ? str(name) : `${owner}.${str(name)}`;
      return [str(name), this.value(value, path, isOpen(name, value))];
    });
    return { dict: entries };
  }

  value(value: Value, name: string, isOpen = false): Json {
    if (this.secrets && this.noLog && !isOpen) return this.#withheld(name, `its task has no_log, ${WITHOUT_PASSWORD}`);
    this.#left = LARGEST;
    try {
      return this.#store(value, name);
    } catch (error) {
      if (!(error instanceof TooLarge || error instanceof RangeError)) throw error;
      return this.#withheld(name, 'it is too large');
    }
  }

  #store(value: Value, name: string): Json {
    if (value === null || typeof value === 'boolean') return value;
    this.#left -= ITEM_SIZE + (typeof value === 'string' || value instanceof Uint8Array ? value.length : 0);
    if (this.#left < 0) throw new TooLarge();
    if (value instanceof Withheld) return { withheld: [value.name, value.task, value.reason] };
    if (this.secrets?.areIn(value)) {
      return this.#withheld(name, `it holds a secret, ${WITHOUT_PASSWORD}`);
    }
    if (isList(value)) {
      const items = Array.from(value, (item) => this.#store(item, name));
      return value instanceof Tuple ? { tuple: items } : items;
    }
    if (!isDict(value)) return storeScalar(value) ?? this.#withheld(name, 'it is not plain data');
    const dict: Json[] = [];
    for (const [key, item] of value) dict.push(storeScalar(key) ?? this.#store(key, name), this.#store(item, name));
    return { dict };
  }

  #withheld(name: string, reason: string): Json {
    return { withheld: [name, this.task, reason] };
  }
}

function storeScalar(value: Value): Json | undefined {
  if (typeof value === 'bigint') return { int: String(value) };
  if (value === null || typeof value !== 'object') return value;
  if (value instanceof Float) return { float: Object.is(value.value, -0) ? '-0' : String(value.value) };
  if (value instanceof Uint8Array) return { bytes: Buffer.from(value).toString('base64') };
  if (value instanceof Template) return { template: value.source };
  if (value instanceof Vaulted) return { vault: value.source };
  if (value instanceof PyDate) return { date: { ...value.moment } };
  if (value instanceof PyDateTime) return { datetime: { ...value.moment } };
  if (value instanceof PyTime) return { time: { ...value.moment } };
  if (value instanceof PyTimeDelta) return { timedelta: String(value.microseconds) };
  return value instanceof PyTimeZone ? { timezone: value.offset } : undefined;
}

const RESTORERS: Readonly<Record<string, (content: never) => Value>> = {
  dict(parts: Json[]) {
    const dict: Dict = new Map();
    for (let at = 0; at < parts.length; at += 2) dict.set(restore(parts[at] ?? null), restore(parts[at + 1] ?? null));
    return dict;
  },
  tuple: (items: Json[]) => tuple(restore(items) as List),
  int: (digits: string) => BigInt(digits),
  float: (text: string) => new Float(Number(text)),
  bytes: (base64: string) => Buffer.from(base64, 'base64'),
  template: (source: string) => new Template(source),
  vault: (source: string) => new Vaulted(source),
  date: (moment: Moment) => new PyDate(moment),
  datetime: (moment: Moment) => new PyDateTime(moment),
  time: (moment: Moment) => new PyTime(moment),
  timedelta: (microseconds: string) => new PyTimeDelta(BigInt(microseconds)),
  timezone: (offset: number) => new PyTimeZone(offset),
  withheld: (parts: [string, string, string]) => new Withheld(...parts),
};

export function restore(stored: Json): Value {
  if (stored === null || typeof stored !== 'object') return stored;
  if (Array.isArray(stored)) return stored.map(restore);
  const [[sort = '', content] = []] = Object.entries(stored);
  const restorer = RESTORERS[sort];
  if (!restorer) throw new Error(`the journal holds a value of an unknown sort, "${sort}"`);
  return restorer(content as never);
}

export const restoreDict = (stored: Json): Dict => restore(stored) as Dict;
