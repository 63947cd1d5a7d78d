// Suspend and replay. A render that needs a slow answer is abandoned, and run again once the answer is in its journal.

import { FettleError } from '../../diagnostics/diagnostic.ts';
import { unlessAborted } from '../../helpers/concurrency.ts';
import { type Limit, Pacer, Pause } from '../../pacing/pacer.ts';
import { equals } from '../../values/compare.ts';
import { LazyDict } from '../../values/lazy-dict.ts';
import { isDict, isList, PyObject, type Value } from '../../values/value.ts';
import { Walk } from '../../values/walk.ts';
import type { BeforeEffect } from '../model/contracts.ts';
import { isLazyList } from './lazy.ts';

/** Not an Error: it is caught a few frames up, and a stack trace would cost more than the replay. */
class Suspension {
  constructor(
    readonly until: Promise<unknown>,
    readonly entry?: Entry,
  ) {}
}

interface Entry {
  readonly args: Value;
  /** Returns the answer, or throws what the call threw. */
  answer: () => unknown;
  /** No replay will ask for it again. */
  retired?: boolean;
}

/** How often a replay may fail to ask for the answer that it was waiting for. */
const MOST_DETOURS = 8;

/** The answers of one `settle`. Calls from one place are matched in order, and must have the same arguments. */
class Journal {
  readonly #places = new Map<string, { entries: Entry[]; next: number }>();
  /** What the current attempt has used, in order. */
  used: Entry[] = [];

  restart(): void {
    this.used = [];
    for (const place of this.#places.values()) place.next = 0;
  }

  /** A replay may skip calls whose results a lazy dict has kept, so the match can lie further on. */
  recall(key: string, args: Value): Entry | undefined {
    const place = this.#places.get(key);
    for (let index = place?.next ?? 0; place && index < place.entries.length; index++) {
      const entry = place.entries[index];
      if (!entry || entry.retired || !looksSame(entry.args, args)) continue;
      place.next = index + 1;
      this.used.push(entry);
      return entry;
    }
    return undefined;
  }

  record(key: string, entry: Entry): void {
    const place = this.#places.get(key) ?? { entries: [], next: 0 };
    place.next = place.entries.push(entry);
    this.#places.set(key, place);
    this.used.push(entry);
  }
}

/** Equality that renders nothing: what is lazy or opaque is taken on trust. */
function looksSame(a: Value, b: Value, walk = new Walk(a)): boolean {
  if (a === b || a instanceof LazyDict || a instanceof PyObject || b instanceof PyObject || isLazyList(a)) return true;
  walk.visit(1);
  if (isList(a) && isList(b))
    return a.length === b.length && a.every((item, at) => looksSame(item, b[at] ?? null, walk));
  if (isDict(a) && isDict(b)) return looksSame([...a], [...b], walk);
  return Object.is(a, b) || equals(a, b);
}

interface Settling {
  /** Made when something first needs it. */
  journal?: Journal;
  readonly beforeEffect?: BeforeEffect;
  readonly pacer: Pacer;
  isReplay?: boolean;
}

/** The `settle` whose work is running. */
let current: Settling | undefined;

/** It belongs to the `settle` and not to a templar, so that it also covers what `hostvars` renders for other hosts. */
export const effectGuard = (): BeforeEffect | undefined => current?.beforeEffect;

function attempt<T>(work: () => T, state: Settling): T | Suspension {
  const outer = current;
  current = state;
  state.journal?.restart();
  try {
    return work();
  } catch (error) {
    if (error instanceof Suspension) return error;
    throw error;
  } finally {
    current = outer;
  }
}

/** For work that is no render, and so is never suspended. */
export const underGuard = <T>(beforeEffect: BeforeEffect, work: () => T): T =>
  attempt(work, { beforeEffect, pacer: new Pacer(undefined) }) as T;

/** Likewise, so that a task's timeout covers it. */
export const currentLimit = (): Limit | undefined => current?.pacer.limit;

export function settle<T>(work: () => T, beforeEffect?: BeforeEffect, limit = currentLimit()): T | Promise<T> {
  const state = { beforeEffect: effectGuard() ?? beforeEffect, pacer: new Pacer(limit) };
  const conclude = (outcome: T | Suspension) =>
    outcome instanceof Suspension ? replay(work, state, outcome) : outcome;
  const outcome = state.pacer.run(() => attempt(work, state));
  return outcome instanceof Promise ? outcome.then(conclude) : conclude(outcome);
}

async function replay<T>(work: () => T, state: Settling, first: Suspension): Promise<T> {
  let detours = 0;
  state.isReplay = true;
  for (let suspension = first; ; ) {
    await unlessAborted(suspension.until, state.pacer.limit.signal);
    const outcome = await state.pacer.run(() => attempt(work, state));
    if (!(outcome instanceof Suspension)) return outcome;
    const ignored = suspension.entry && outcome.entry && !state.journal?.used.includes(suspension.entry);
    if (ignored && !suspension.entry?.retired && ++detours > MOST_DETOURS) throw unstableError();
    suspension = outcome;
  }
}

function unstableError(): FettleError {
  return new FettleError({
    code: 'template-unstable',
    summary: 'the arguments of a slow lookup or filter change each time that the template is rendered',
    hint: 'a filter plugin whose answer varies must say `volatile: true`',
  });
}

export function suspend(until: Promise<unknown>, entry?: Entry): never {
  if (!current) throw new Error('a template had to wait outside templar.settle()');
  throw new Suspension(until, entry);
}

/** For work that can also be done in place. Only a first attempt waits, or a render of many would be replayed for each. */
export function waitIfCheap(start: () => Promise<void> | undefined): void {
  const until = current && !current.isReplay ? start() : undefined;
  if (until) suspend(until);
}

/** Calls `make` once however often the render is replayed. If it gives a promise, the render waits for it. */
export function remember<T>(key: string, args: Value, make: () => T | Promise<T>): T {
  if (current) current.journal ??= new Journal();
  const journal = current?.journal;
  const known = journal?.recall(key, args);
  if (known) return known.answer() as T;
  const before = journal?.used.length ?? 0;
  const made = make();
  // The calls that `make` made are part of this one now, and must not answer for others like them.
  for (const inner of journal?.used.slice(before) ?? []) inner.retired = true;
  const entry: Entry = { args, answer: () => made };
  journal?.record(key, entry);
  return made instanceof Promise ? suspend(fill(entry, made), entry) : made;
}

async function fill(entry: Entry, promise: Promise<unknown>): Promise<void> {
  try {
    const value = await promise;
    entry.answer = () => value;
  } catch (error) {
    entry.answer = () => {
      // An async function gave way before its first await. The pacer hears of it now, and it is then called again.
      entry.retired ||= error instanceof Pause;
      throw error;
    };
    if (!(error instanceof Suspension)) return;
    // An async function read a lazy value that had to wait: call it again afterwards.
    entry.retired = true;
    await error.until;
  }
}
