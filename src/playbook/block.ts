import type { BlockStep } from './block-step.ts';
import type { Role } from './role.ts';
import { Task } from './task.ts';

export type Step = Task | Block;

export const SECTIONS = ['steps', 'rescue', 'always'] as const;
export type Section = (typeof SECTIONS)[number];

export interface BlockParts {
  readonly rescue?: readonly Step[];
  readonly always?: readonly Step[];
  /** Set when the block is the whole of a role's own tasks. */
  readonly role?: Role;
  /** Whether it was written as a `block`. */
  readonly isExplicit?: boolean;
  /** Set when the block has a loop or retries. A host then runs this step in its place, which brings in the rounds. */
  readonly head?: BlockStep;
  /** Whether its `rescue` was not written, but starts another attempt. */
  readonly isRetry?: boolean;
}

/** Steps that belong together: a `block`, an imported or included file, a role, a section of a play. */
export class Block {
  readonly rescue: readonly Step[];
  readonly always: readonly Step[];
  readonly role: Role | undefined;
  readonly isExplicit: boolean;
  readonly head: BlockStep | undefined;
  readonly isRetry: boolean;

  constructor(
    readonly steps: readonly Step[],
    { rescue = [], always = [], role, isExplicit = false, head, isRetry = false }: BlockParts = {},
  ) {
    this.rescue = rescue;
    this.always = always;
    this.role = role;
    this.isExplicit = isExplicit;
    this.head = head;
    this.isRetry = isRetry;
  }

  /** Its tasks at any depth, in the order written. */
  tasks(sections: readonly Section[] = SECTIONS): Task[] {
    const tasks: Task[] = [];
    const visit = (step: Step): void => {
      if (step instanceof Task) return void tasks.push(step);
      if (step.head) tasks.push(step.head);
      for (const section of sections) step[section].forEach(visit);
    };
    visit(this);
    return tasks;
  }

  /** A copy with the tasks that `keep` accepts. It sees them in the order written. A head stays if any task does. */
  filter(keep: (task: Task) => boolean): Block {
    const { role, head } = this;
    if (head) keep(head);
    const sift = (steps: readonly Step[]) =>
      steps.flatMap((step): Step[] => {
        if (step instanceof Task) return keep(step) ? [step] : [];
        const block = step.filter(keep);
        return block.steps.length + block.rescue.length + block.always.length > 0 ? [block] : [];
      });
    return new Block(sift(this.steps), { rescue: sift(this.rescue), always: sift(this.always), role, head });
  }

  map(change: <Kind extends Task>(task: Kind) => Kind): Block {
    const changed = (steps: readonly Step[]) =>
      steps.map((step) => (step instanceof Task ? change(step) : step.map(change)));
    const parts = { rescue: changed(this.rescue), always: changed(this.always), head: this.head && change(this.head) };
    return new Block(changed(this.steps), { ...this, ...parts });
  }
}
