import { FettleError } from '../../diagnostics/diagnostic.ts';
import { sourceText, Vaulted } from '../../values/deferred.ts';
import { toPlain } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import { type Dict, Float, isDict, isList, type Value } from '../../values/value.ts';

/** Marks vaults, and strings that only look like templates, in the way that an inventory script's output can. */
export function forJson(value: Value): Value {
  if (typeof value === 'string') return sourceText(value) === value ? value : new Map([['__ansible_unsafe', value]]);
  if (value instanceof Vaulted) return new Map([['__ansible_vault', value.source]]);
  if (isList(value)) {
    const items = value.map(forJson);
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  if (!isDict(value)) return value;
  let marked: Dict | undefined;
  for (const [key, item] of value) {
    const converted = forJson(item);
    if (converted === item) continue;
    marked ??= new Map(value);
    marked.set(key, converted);
  }
  return marked ?? value;
}

export async function toToml(data: Dict): Promise<string> {
  const { stringify } = await import('smol-toml');
  return stringify(forToml(data, 'the inventory'), { numbersAsFloat: true });
}

function forToml(value: Value, name: string): unknown {
  if (value === null || value instanceof Vaulted) {
    const summary = `TOML cannot hold ${name}, which is ${value ? 'encrypted' : 'null'}`;
    throw new FettleError({ code: 'not-toml', summary, hint: 'use --yaml' });
  }
  if (typeof value === 'number') return BigInt(value);
  if (value instanceof Float) return value.value;
  if (isList(value)) return value.map((item) => forToml(item, name));
  if (!isDict(value)) return toPlain(value);
  return Object.fromEntries(Array.from(value, ([key, item]) => [str(key), forToml(item, str(key))]));
}
