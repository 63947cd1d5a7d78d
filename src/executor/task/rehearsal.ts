// Reading ahead in a loop. Several items are run at once, which is the same as running them in turn for as long as
// none of them has an effect or looks at an earlier one's result. One that is about to is stopped, and run in its turn.
import type { BatchMember, ReadBatch } from '../../session/read-batch.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { Effect, Hook } from '../effects/gate.ts';

const ON_THE_HOST: readonly Effect['kind'][] = ['turn', 'steps', 'command', 'program', 'errand', 'logout'];

/** Stops an item that cannot be run out of turn. It is not a FettleError, so no template or module swallows it. */
class OutOfTurn extends Error {}

/** One item's attempt to run together with others. */
export class Rehearsal implements BatchMember {
  hasLeft = false;
  /** Set when the item was stopped, and its result is void. After a `change`, the next items may fare better. */
  stoppedFor?: 'change' | 'other';

  constructor(
    readonly batch: ReadBatch,
    /** Every earlier item is over, so this one may go on to change the host. */
    readonly isInTurn: boolean,
  ) {}

  /** An effect on the host waits for the others' reads. No other can, so it stops even the item in turn. */
  readonly hook: Hook = ({ kind }) => {
    if (ON_THE_HOST.includes(kind)) this.leave();
    else if (!this.hasLeft) this.giveUp();
  };

  leave(): void {
    if (!this.isInTurn || this.stoppedFor) this.#stop('change');
    this.hasLeft = true;
  }

  /** A module's warning may rest on a reading that an earlier item is about to make stale. */
  beforeWarning(): void {
    if (!this.isInTurn) this.#stop('change');
  }

  giveUp(): never {
    return this.#stop('other');
  }

  #stop(reason: 'change' | 'other'): never {
    this.stoppedFor ??= reason;
    throw new OutOfTurn();
  }
}

/** An item's variables while the result of the item before it, under the task's `register` name, is not yet known. */
export class EarlyLocals extends Map<Value, Value> {
  #unknown?: string;

  constructor(
    locals: Dict,
    register: string,
    private readonly rehearsal: Rehearsal,
  ) {
    super();
    for (const [name, value] of locals) super.set(name, value);
    super.set(register, null);
    this.#unknown = register;
  }

  override get(name: Value): Value | undefined {
    return name === this.#unknown ? this.rehearsal.giveUp() : super.get(name);
  }

  override set(name: Value, value: Value): this {
    if (name === this.#unknown) this.#unknown = undefined;
    return super.set(name, value);
  }

  /** What the item has set. */
  known(): Dict {
    return new Map([...this].filter(([name]) => name !== this.#unknown));
  }
}
