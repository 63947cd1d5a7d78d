import type { Effect, Hook } from './gate.ts';

/** One task's place among those that may change their hosts. It keeps the place through all its items and retries. */
interface Place {
  /** Takes the place at the task's first change. */
  readonly hook: Hook;
  release(): void;
}

const CHANGES: readonly Effect['kind'][] = ['turn', 'steps', 'command', 'errand', 'session'];

/** Bounds how many hosts are being changed at once, so that a restart does not take a whole fleet down. */
export class Forks {
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(size: number) {
    this.#free = size;
  }

  newPlace(): Place {
    let state: 'new' | 'waiting' | 'in' | 'over' = 'new';
    let turn: Promise<void> | undefined;
    let admit = () => {};
    const take = () => {
      if (state !== 'new') return turn;
      state = this.#free > 0 ? 'in' : 'waiting';
      if (state === 'in') this.#free--;
      else {
        turn = new Promise((resolve) => {
          admit = () => {
            [state, turn] = ['in', undefined];
            resolve();
          };
          this.#waiting.add(admit);
        });
      }
      return turn;
    };
    const release = () => {
      if (state === 'in') this.#passOn();
      this.#waiting.delete(admit);
      state = 'over';
    };
    return { hook: ({ kind }) => (CHANGES.includes(kind) ? take() : undefined), release };
  }

  #passOn(): void {
    const [next] = this.#waiting;
    if (next && this.#waiting.delete(next)) next();
    else this.#free++;
  }
}
