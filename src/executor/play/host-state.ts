import { Block, SECTIONS, type Section, type Step } from '../../playbook/block.ts';
import { RoundStep } from '../../playbook/rounds.ts';
import { type Handler, Task } from '../../playbook/task.ts';

/** A place in a block. Frames never change, so looking ahead costs a host nothing. */
export interface Frame {
  readonly parent: Frame | undefined;
  readonly block: Block;
  readonly section: Section;
  /** Of the step in progress; -1 before the first. */
  readonly index: number;
  /** A failure carries on outwards once this `always` has run. */
  readonly failing: boolean;
  /** Where hosts have different steps here, each step's place among all of them. */
  readonly ranks: readonly number[] | undefined;
}

export interface Place {
  readonly task: Task;
  readonly frame: Frame;
}

/** What may take a failure: a `rescue`, or another attempt at a block that has retries. */
export interface Chances {
  readonly rescuable: boolean;
  readonly retriable?: boolean;
}

const enter = (block: Block, parent?: Frame, ranks?: readonly number[]): Frame => ({
  parent,
  block,
  section: 'steps',
  index: -1,
  failing: false,
  ranks,
});

/** One host's progress through a play. */
export class HostState {
  /** What tasks have notified. The names are matched to handlers at the next flush. */
  readonly notifications = new Set<string>();
  readonly dueHandlers = new Set<Handler>();
  /** The identities of the roles that have run a task here, and where each first did. */
  readonly #rolesRun = new Map<string, Frame | undefined>();
  #frame: Frame | undefined;
  /** Where it was when it became unreachable. */
  #suspended: Frame | undefined;

  constructor(
    readonly name: string,
    /** Its position in the batch. */
    readonly order: number,
    play: Block,
  ) {
    this.#frame = enter(play);
  }

  /** The next task that `admits` lets through, without moving there. */
  peek(admits: (step: Step, state: HostState, within: Block) => boolean): Place | undefined {
    let frame = this.#frame;
    while (frame) {
      const steps = frame.block[frame.section];
      let index = frame.index + 1;
      let step = steps[index];
      while (step && !admits(step, this, frame.block)) step = steps[++index];
      if (step instanceof Task) return { task: step, frame: { ...frame, index } };
      if (step?.head) return { task: step.head, frame: { ...frame, index } };
      if (step) frame = enter(step, { ...frame, index });
      else if (frame.section !== 'always') frame = { ...frame, section: 'always', index: -1 };
      else frame = frame.failing ? unwind(frame.parent) : frame.parent;
    }
    return undefined;
  }

  /** For looking ahead: it moves on without this host. */
  copy(): HostState {
    const copy = new HostState(this.name, this.order, new Block([]));
    copy.#frame = this.#frame;
    for (const name of this.notifications) copy.notifications.add(name);
    for (const handler of this.dueHandlers) copy.dueHandlers.add(handler);
    for (const [role, frame] of this.#rolesRun) copy.#rolesRun.set(role, frame);
    return copy;
  }

  moveTo({ frame }: Place): void {
    this.#frame = frame;
  }

  /** What it is running. For the head of a repeated block, that is the block. */
  get step(): Step | undefined {
    return this.#frame?.block[this.#frame.section][this.#frame.index];
  }

  noteRoleRun(identity: string): void {
    if (!this.#rolesRun.has(identity)) this.#rolesRun.set(identity, this.#frame);
  }

  hasRunRole(identity: string): boolean {
    return this.#rolesRun.has(identity);
  }

  /** Gives up the step of `block` that it is in, to try it again. Roles that run only once may then run again too. */
  abandonStepOf(block: Block | undefined): void {
    this.#frame = this.#nearest((frame) => frame.block === block);
    const isAbandoned = (frame: Frame) => frame.block === block && frame.index === this.#frame?.index;
    for (const [role, frame] of this.#rolesRun) if (nearest(frame, isAbandoned)) this.#rolesRun.delete(role);
  }

  leave(block: Block | undefined): void {
    this.#frame = this.#nearest((frame) => frame.block === block)?.parent;
  }

  /** Just after a failure: the tasks of the innermost round that the failure will not leave. */
  roundThatTakesFailure(): Step | undefined {
    const taker = this.#frame?.section === 'rescue' ? this.#frame : this.#nearest(canRescue);
    return nearest(taker, ({ block }) => block.isRetry)?.block.steps[0];
  }

  isIn(step: Step): boolean {
    return this.#nearest(({ block }) => block === step) !== undefined;
  }

  /** Runs `block` next, then goes on after the current task. */
  insert(block: Block): void {
    this.#frame &&= enter(block, this.#frame);
  }

  /** Like `insert`, for this host's share of the blocks that one include brought in for all hosts. */
  insertShare(share: readonly { block: Block; rank: number }[]): void {
    const ranks = share.map(({ rank }) => rank);
    this.#frame &&= enter(new Block(share.map(({ block }) => block)), this.#frame, ranks);
  }

  /** Moves on to the nearest `rescue` or `always`. True when some `rescue` will take the failure. */
  fail({ rescuable, retriable = rescuable }: Chances): boolean {
    const pastRescue = (frame: Frame): Frame => (frame.section === 'steps' ? { ...frame, section: 'rescue' } : frame);
    const retry = retriable ? this.#nearest((frame) => frame.block.isRetry && canRescue(frame)) : undefined;
    const isPassed = ({ block }: Frame) => !(block.isRetry ? retriable : rescuable);
    if (!rescuable || !retriable) {
      this.#frame = mapFrames(this.#frame, (frame) => (isPassed(frame) ? pastRescue(frame) : frame), retry);
    }
    const rescuer = this.#nearest(canRescue);
    // A role that the failure cuts short has yet to run.
    for (let frame = this.#frame; frame && frame !== rescuer; frame = frame.parent) {
      if (frame.block.role) this.#rolesRun.delete(frame.block.role.parts.identity);
    }
    this.#frame = unwind(this.#frame);
    return rescuer !== undefined;
  }

  /** A host that is running `always` after a failure carries on afterwards, and an unreachable one from where it was. */
  forgetFailure(): void {
    this.#frame = mapFrames(this.#frame ?? this.#suspended, (frame) => ({ ...frame, failing: false }));
    this.#suspended = undefined;
  }

  suspend(): void {
    this.#suspended = this.#frame;
    this.end();
  }

  /** Skips the rest of the role. A failure that was on its way out still is. */
  leaveRole(): void {
    const role = this.#nearest((frame) => frame.block.role !== undefined);
    if (!role) return;
    const isFailing = this.#nearest((frame) => frame === role || frame.failing) !== role;
    this.#frame = isFailing ? unwind(role.parent) : role.parent;
  }

  /**
   * Goes back to the include that led into a file which has since been included again. Otherwise the `rescue` or
   * `always` of each level could start the recursion afresh.
   */
  leaveRecursion(): void {
    const includes: { frame: Frame; file: string | undefined }[] = [];
    for (let frame = this.#frame; frame; frame = frame.parent) {
      const step = frame.block[frame.section][frame.index];
      if (step instanceof Task && step.isInclude) includes.unshift({ frame, file: step.span?.file.path });
    }
    const files = includes.map(({ file }) => file);
    const firstRepeated = files.findIndex((file, at) => files.includes(file, at + 1));
    this.#frame = includes[Math.max(0, firstRepeated - 1)]?.frame ?? this.#frame;
  }

  rescuers(): Task[] {
    return this.#frames()
      .filter((frame) => canRescue(frame) && !frame.block.isRetry)
      .flatMap(({ block }) => new Block(block.rescue).tasks());
  }

  includers(): Task[] {
    const steps = this.#frames().map(({ block, section, index }) => block[section][index]);
    return steps.slice(1).flatMap((step) => (step instanceof Task ? (step.isInclude ? step : []) : (step?.head ?? [])));
  }

  isRetrying(): boolean {
    return this.#frames().some(({ block: { steps } }) => steps[0] instanceof RoundStep && steps[0].round.attempt > 1);
  }

  end(): void {
    this.#frame = undefined;
  }

  /** Innermost first. */
  #frames(): Frame[] {
    const frames: Frame[] = [];
    for (let frame = this.#frame; frame; frame = frame.parent) frames.push(frame);
    return frames;
  }

  #nearest(matches: (frame: Frame) => boolean): Frame | undefined {
    return nearest(this.#frame, matches);
  }
}

function nearest(from: Frame | undefined, matches: (frame: Frame) => boolean): Frame | undefined {
  let frame = from;
  while (frame && !matches(frame)) frame = frame.parent;
  return frame;
}

/** Changes the frames inside `outer`, or else all. */
const mapFrames = (frame: Frame | undefined, change: (frame: Frame) => Frame, outer?: Frame): Frame | undefined =>
  frame && frame !== outer ? { ...change(frame), parent: mapFrames(frame.parent, change, outer) } : frame;

const canRescue = (frame: Frame) => frame.section === 'steps' && frame.block.rescue.length > 0;

function unwind(from: Frame | undefined): Frame | undefined {
  for (let frame = from; frame; frame = frame.parent) {
    if (canRescue(frame)) return { ...frame, section: 'rescue', index: -1 };
    if (frame.section !== 'always' && frame.block.always.length > 0) {
      return { ...frame, section: 'always', index: -1, failing: true };
    }
  }
  return undefined;
}

/** Numbers that sort places in the order of the play. */
export function positionOf(frame: Frame): number[] {
  const position: number[] = [];
  for (let at: Frame | undefined = frame; at; at = at.parent) {
    position.push(at.ranks?.[at.index] ?? at.index, SECTIONS.indexOf(at.section));
  }
  return position.reverse();
}
