import { valueError } from '../expect.ts';
import { Float, int, isInt, PyObject, type Value } from '../value.ts';
import { pad } from './calendar.ts';
import { DateMethod } from './method.ts';

const DAY = 86_400_000_000n;

export function floorDivide(a: bigint, b: bigint): bigint {
  if (b === 0n) throw valueError('division by zero');
  return a / b - (a % b !== 0n && a < 0n !== b < 0n ? 1n : 0n);
}

/** Python's datetime.timedelta. */
export class PyTimeDelta extends PyObject {
  readonly typeName = 'timedelta';

  constructor(readonly microseconds: bigint) {
    super();
  }

  static ofSeconds(seconds: number): PyTimeDelta {
    return rounded(seconds * 1e6);
  }

  get #parts(): { days: number; seconds: number; microseconds: number } {
    const days = floorDivide(this.microseconds, DAY);
    const rest = Number(this.microseconds - days * DAY);
    return { days: Number(days), seconds: Math.floor(rest / 1e6), microseconds: rest % 1e6 };
  }

  repr(): string {
    const named = Object.entries(this.#parts).filter(([, count]) => count !== 0);
    return `datetime.timedelta(${named.map((entry) => entry.join('=')).join(', ') || 0})`;
  }

  override str(): string {
    const { days, seconds, microseconds } = this.#parts;
    const clock = `${Math.floor(seconds / 3600)}:${pad(Math.floor(seconds / 60) % 60)}:${pad(seconds % 60)}`;
    const fraction = microseconds ? `.${pad(microseconds, 6)}` : '';
    return (days ? `${days} day${Math.abs(days) === 1 ? '' : 's'}, ` : '') + clock + fraction;
  }

  override isTruthy(): boolean {
    return this.microseconds !== 0n;
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override compare(other: Value): number | undefined {
    return other instanceof PyTimeDelta ? Number(this.microseconds - other.microseconds) : undefined;
  }

  override getAttribute(name: string): Value | undefined {
    if (name === 'total_seconds') return new DateMethod(() => new Float(Number(this.microseconds) / 1e6));
    return name === 'days' || name === 'seconds' || name === 'microseconds' ? this.#parts[name] : undefined;
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (other instanceof PyTimeDelta) return combine(operator, this.microseconds, other.microseconds);
    if (reflected && operator !== '*') return undefined;
    if (isInt(other) && operator === '*') return new PyTimeDelta(this.microseconds * BigInt(other));
    if (isInt(other) && operator === '//') return new PyTimeDelta(floorDivide(this.microseconds, BigInt(other)));
    if (!isInt(other) && !(other instanceof Float)) return undefined;
    const factor = other instanceof Float ? other.value : Number(other);
    if (operator === '*') return rounded(Number(this.microseconds) * factor);
    return operator === '/' ? rounded(Number(this.microseconds) / factor) : undefined;
  }
}

function combine(operator: string, a: bigint, b: bigint): Value | undefined {
  if (operator === '+') return new PyTimeDelta(a + b);
  if (operator === '-') return new PyTimeDelta(a - b);
  if (operator === '//') return int(floorDivide(a, b));
  if (operator === '%') return new PyTimeDelta(a - floorDivide(a, b) * b);
  if (operator === '/' && b === 0n) throw valueError('division by zero');
  return operator === '/' ? new Float(Number(a) / Number(b)) : undefined;
}

/** Halves go to the even neighbour. */
function rounded(microseconds: number): PyTimeDelta {
  if (!Number.isFinite(microseconds)) throw valueError('the duration is not a finite number');
  const isHalf = Math.abs(microseconds % 1) === 0.5;
  return new PyTimeDelta(BigInt(isHalf ? 2 * Math.round(microseconds / 2) : Math.round(microseconds)));
}
