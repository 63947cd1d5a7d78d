import type { Scope } from '../template/model/contracts.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import type { Layer } from './layer.ts';

export interface ScopeParts {
  /** A loop's item, and what the task itself has set so far. */
  readonly locals: Dict | undefined;
  readonly extra: readonly Layer[];
  /** Computed variables. Nothing hides them, but for those that describe the host. */
  readonly magic: Scope;
  /** Strongest first, both between tiers and within each. */
  readonly tiers: readonly (readonly Layer[])[];
  /** How many of the tiers come from the playbook, and so outrank what describes the host. */
  readonly playbookTiers: number;
  /** Computed variables that any definition hides. */
  readonly fallback: Scope;
  /** `hash_behaviour = merge`. */
  readonly mergeDicts: boolean;
}

const DESCRIBES_HOST = new Set(['inventory_hostname', 'inventory_hostname_short', 'group_names', 'ansible_facts']);

/** Finds a variable by searching shared layers, so that a task costs nothing for the variables it does not use. */
export class LayeredScope implements Scope {
  beforeEffect: Scope['beforeEffect'];
  limit: Scope['limit'];
  noteUnsteady: Scope['noteUnsteady'];
  /** Hears of each name that is looked for beyond the locals. */
  noteRead: ((name: string) => void) | undefined;

  constructor(private readonly parts: ScopeParts) {}

  get(name: string): Value | undefined {
    const { locals, magic, fallback } = this.parts;
    let value = locals?.get(name);
    if (value === undefined) this.noteRead?.(name);
    if (value === undefined && !this.#hidesMagic(name)) value = magic.get(name);
    if (value === undefined) value = this.defined(name);
    return value === undefined ? fallback.get(name) : value;
  }

  /** What the layers say, leaving out all that is computed. */
  defined(name: string): Value | undefined {
    const { extra, tiers, mergeDicts } = this.parts;
    let value = firstIn(extra, name);
    for (let i = 0; value === undefined && i < tiers.length; i++) value = firstInTier(tiers[i] ?? [], name);
    return mergeDicts && isDict(value) ? this.#merged(name) : value;
  }

  names(): Set<string> {
    const { locals, magic } = this.parts;
    const names = new Set<string>();
    const weakestFirst = this.layers().reverse();
    for (const values of [...weakestFirst.map(({ values }) => values), locals ?? new Map()]) {
      for (const name of values.keys()) names.add(typeof name === 'string' ? name : String(name));
    }
    for (const name of magic.names()) names.add(name);
    return names;
  }

  /** Strongest first. */
  layers(): Layer[] {
    return [this.parts.extra, ...this.parts.tiers].flat();
  }

  #hidesMagic(name: string): boolean {
    const { extra, tiers, playbookTiers } = this.parts;
    if (!DESCRIBES_HOST.has(name)) return false;
    const defines = (layers: readonly Layer[]) => firstIn(layers, name) !== undefined;
    return defines(extra) || tiers.some((tier, i) => i < playbookTiers && defines(tier));
  }

  #merged(name: string): Value {
    const definitions = this.layers().filter(({ values }) => values.has(name));
    return definitions.map(({ values }) => values.get(name) ?? null).reduceRight(mergeDeeply);
  }
}

export function firstIn(layers: readonly Layer[], name: string): Value | undefined {
  for (const { values } of layers) {
    const value = values.get(name);
    if (value !== undefined) return value;
  }
  return undefined;
}

/** With fewer layers, searching them is as quick as remembering. */
const FEWEST_INDEXED = 5;
const indexes = new WeakMap<readonly Layer[], Map<string, Value | undefined>>();

/** Marks layers that will never change, such as the defaults of sixty roles, so that each name is sought once. */
export function unchanging(layers: readonly Layer[]): readonly Layer[] {
  if (layers.length >= FEWEST_INDEXED) indexes.set(layers, new Map());
  return layers;
}

function firstInTier(layers: readonly Layer[], name: string): Value | undefined {
  const index = layers.length >= FEWEST_INDEXED ? indexes.get(layers) : undefined;
  if (!index) return layers.length === 0 ? undefined : firstIn(layers, name);
  if (!index.has(name)) index.set(name, firstIn(layers, name));
  return index.get(name);
}

/** Dicts merge key by key; anything else is replaced by the stronger value. */
export function mergeDeeply(weak: Dict, strong: Dict): Dict;
export function mergeDeeply(weak: Value, strong: Value): Value;
export function mergeDeeply(weak: Value, strong: Value): Value {
  if (!isDict(weak) || !isDict(strong)) return strong;
  const merged = new Map(weak);
  for (const [key, value] of strong) merged.set(key, mergeDeeply(weak.get(key) ?? null, value));
  return merged;
}
