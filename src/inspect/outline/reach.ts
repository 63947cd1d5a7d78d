import { Block, type Step } from '../../playbook/block.ts';
import { FREE_FORM } from '../../playbook/invocation.ts';
import { Handler, type Task } from '../../playbook/task.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { Template } from '../../values/deferred.ts';
import { isList } from '../../values/value.ts';

/** Whether a mistake in some place surely fails the run, or only under some condition. */
export type Reach = 'sure' | 'conditional';

/** How sure a run is to get to each stage of a task. */
export interface Stages {
  /** Its file is read. */
  readonly loaded: Reach;
  /** Its first condition is evaluated. */
  readonly considered: Reach;
  readonly run: Reach;
}

export const unless = (mayNotMatter: boolean, reach: Reach): Reach => (mayNotMatter ? 'conditional' : reach);

/** The tasks of steps that a run loads as surely as `loaded`, and starts on as surely as `entered`. */
export function stagesOf(steps: readonly Step[], loaded: Reach, entered = loaded): Map<Task, Stages> {
  const found = new Map<Task, Stages>();
  let mayHaveEnded = false;
  const visit = (step: Step, outer: Reach): void => {
    if (step instanceof Block) {
      if (step.head) visit(step.head, outer);
      const entered = unless(step.head !== undefined && mayNotLoop(step.head), outer);
      for (const inner of step.steps) visit(inner, unless(step.rescue.length > 0, entered));
      for (const inner of step.rescue) visit(inner, 'conditional');
      for (const inner of step.always) visit(inner, entered);
      return;
    }
    const considered = unless(mayHaveEnded || step instanceof Handler || mayIgnore(step) || mayNotLoop(step), outer);
    found.set(step, { loaded, considered, run: unless(step.lineage.when.length > 0, considered) });
    mayHaveEnded ||= mayEnd(step);
  };
  visit(new Block(steps), entered);
  return found;
}

function mayIgnore({ lineage }: Task): boolean {
  const keyword = lineage.keywords.ignore_errors;
  return keyword !== undefined && parseBoolean(keyword.value) !== false;
}

function mayNotLoop({ loop }: Task): boolean {
  if (!loop) return false;
  const isWrittenOut = isList(loop.value) && (!loop.lookup || loop.lookup === 'items');
  // with_items flattens, so an item that is a template may stand for none.
  return !isWrittenOut || loop.value.every((item) => Boolean(loop.lookup) && item instanceof Template);
}

function mayEnd({ action, invocation }: Task): boolean {
  const what = invocation.args.get(FREE_FORM);
  return action === 'meta' && (typeof what !== 'string' || what.startsWith('end_'));
}
