// Rendering is synchronous, so one count of depth and work serves whichever render is under way.

import { limitError, TEMPLATE_LIMITS } from '../../diagnostics/template-limits.ts';
import { checkpoint } from '../../pacing/pacer.ts';

let depth = 0;
let steps = 0;

export function spend(count: number): void {
  // One step may hold much work, such as a copy of a long list.
  checkpoint(32);
  steps += count;
  if (steps <= TEMPLATE_LIMITS.steps) return;
  throw limitError(`the template takes more than the limit of ${TEMPLATE_LIMITS.steps} steps`);
}

/** Call `leave` in a `finally` that follows. The outermost level starts a fresh count. */
export function enter(cost = 1): void {
  if (depth === 0) steps = 0;
  if (depth >= TEMPLATE_LIMITS.depth) {
    const hint = 'look for a macro, include or variable that refers to itself without end';
    throw limitError(`the template is nested deeper than the limit of ${TEMPLATE_LIMITS.depth} levels`, hint);
  }
  spend(cost);
  depth++;
}

export function leave(): void {
  depth--;
}
