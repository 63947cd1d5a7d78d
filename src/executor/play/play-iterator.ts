import { getOrAdd } from '../../helpers/memoize.ts';
import type { Block, Step } from '../../playbook/block.ts';
import type { Task } from '../../playbook/task.ts';
import { HostState, type Place, positionOf } from './host-state.ts';

/** Hosts whose next task is the same. */
interface Cohort {
  readonly task: Task;
  readonly position: readonly number[];
  readonly members: { state: HostState; place: Place }[];
}

export interface NextTask {
  readonly task: Task;
  readonly states: readonly HostState[];
}

/** Keeps each host's place in a play, and says who runs what next. */
export class PlayIterator {
  readonly states: ReadonlyMap<string, HostState>;
  /** Latest first, so the next to run is the last. Only hosts that have just moved are looked at again. */
  #cohorts: Cohort[] = [];
  readonly #cohortOf = new Map<Task, Cohort>();
  #moved: readonly HostState[];

  constructor(
    play: Block,
    hosts: readonly string[],
    private readonly admits: (step: Step, state: HostState, within: Block) => boolean,
  ) {
    this.#moved = hosts.map((name, order) => new HostState(name, order, play));
    this.states = new Map(this.#moved.map((state) => [state.name, state]));
  }

  nextInLockstep(): NextTask | undefined {
    for (const state of this.#moved) this.#enqueue(state);
    const cohort = this.#cohorts.pop();
    this.#moved = [];
    if (!cohort) return undefined;
    this.#cohortOf.delete(cohort.task);
    for (const { state, place } of cohort.members) state.moveTo(place);
    this.#moved = cohort.members.map(({ state }) => state).sort((a, b) => a.order - b.order);
    return { task: cohort.task, states: this.#moved };
  }

  nextFor(host: string): NextTask | undefined {
    const state = this.states.get(host);
    const place = state?.peek(this.admits);
    if (!state || !place) return undefined;
    state.moveTo(place);
    return { task: place.task, states: [state] };
  }

  peek(state: HostState): Place | undefined {
    return state.peek(this.admits);
  }

  isFinished(state: HostState): boolean {
    return state.peek(this.admits) === undefined;
  }

  /** Changes every host, including those that are waiting further on. */
  changeAll(change: (state: HostState) => void): void {
    this.#moved = [...this.states.values()];
    this.#cohorts = [];
    this.#cohortOf.clear();
    this.#moved.forEach(change);
  }

  #enqueue(state: HostState): void {
    const place = state.peek(this.admits);
    if (!place) return;
    const cohort = getOrAdd(this.#cohortOf, place.task, () => {
      const added = { task: place.task, position: positionOf(place.frame), members: [] };
      this.#cohorts.splice(this.#insertionPoint(added.position), 0, added);
      return added;
    });
    cohort.members.push({ state, place });
  }

  #insertionPoint(position: readonly number[]): number {
    let [low, high] = [0, this.#cohorts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (isBefore(position, this.#cohorts[middle]?.position ?? [])) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

function isBefore(a: readonly number[], b: readonly number[]): boolean {
  const at = a.findIndex((number, i) => number !== b[i]);
  return (a[at] ?? 0) < (b[at] ?? 0);
}
