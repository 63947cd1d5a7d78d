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
}

/** Steps that belong together: a `block`, an imported or included file, a role, a section of a play. */
export class Block {
  readonly rescue: readonly Step[];
  readonly always: readonly Step[];
  readonly role: Role | undefined;
  readonly isExplicit: boolean;

  constructor(
    readonly steps: readonly Step[],
    { rescue = [], always = [], role, isExplicit = false }: BlockParts = {},
  ) {
    this.rescue = rescue;
    this.always = always;
    this.role = role;
    this.isExplicit = isExplicit;
  }

  /** Its tasks at any depth, in the order written. */
  tasks(sections: readonly Section[] = SECTIONS): Task[] {
    const tasks: Task[] = [];
    const visit = (step: Step): void => {
      if (step instanceof Task) tasks.push(step);
      else for (const section of sections) step[section].forEach(visit);
    };
    visit(this);
    return tasks;
  }

  /** A copy with the tasks that `keep` accepts. It sees them in the order written. */
  filter(keep: (task: Task) => boolean): Block {
    const sift = (steps: readonly Step[]) =>
      steps.flatMap((step): Step[] => {
        if (step instanceof Task) return keep(step) ? [step] : [];
        const block = step.filter(keep);
        return block.steps.length + block.rescue.length + block.always.length > 0 ? [block] : [];
      });
    return new Block(sift(this.steps), { rescue: sift(this.rescue), always: sift(this.always), role: this.role });
  }
}
