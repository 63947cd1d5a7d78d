import { type FlagValues, repeated, text, toggle } from '../frame/program.ts';
import { usageError } from '../frame/usage-error.ts';

export const PLAN_FLAGS = {
  out: text('--out FILE', 'with --plan: save the plan, for --apply'),
  markdown: toggle('--markdown', 'with --plan or --show-plan: print the plan as Markdown'),
  showPlan: toggle('--show-plan', 'take the argument as a saved plan, and print it'),
  apply: text('--apply FILE', 'run for real, but make only the changes that this saved plan showed'),
  allow: repeated(
    '--allow TASK',
    'with --apply: let this task, by its name or FILE:LINE, do what the plan did not show',
  ),
  allowDependent: toggle('--allow-dependent', 'with --apply: the same for each task that the plan lists as dependent'),
};

const RUNS_NOTHING = ['preflight', 'explain', 'syntaxCheck', 'listHosts', 'listTasks', 'listTags', 'merge'];
const JOURNAL = ['journal', 'resume', 'resumeAt', 'resumeAnyway', 'interrupted'];
const NOT_WITH_A_REVIEW = [...RUNS_NOTHING, ...JOURNAL, 'step', 'live', 'showSecrets', 'apply'];

/** Each flag needs one of the first list, and rules out the second. */
const RULES: Record<keyof typeof PLAN_FLAGS | 'resume', readonly [needs: string[], excludes: string[]]> = {
  out: [['plan'], NOT_WITH_A_REVIEW],
  markdown: [['plan', 'showPlan'], NOT_WITH_A_REVIEW],
  showPlan: [[], [...NOT_WITH_A_REVIEW, 'plan']],
  apply: [[], [...RUNS_NOTHING, ...JOURNAL, 'plan', 'check', 'step']],
  allow: [['apply'], []],
  allowDependent: [['apply'], []],
  resume: [[], RUNS_NOTHING],
};

const spelt = (key: string) => `--${key.replace(/[A-Z]/g, '-$&').toLowerCase()}`;

export function checkPlanFlags(flags: FlagValues<typeof PLAN_FLAGS> & Record<string, unknown>): void {
  const isGiven = (key: string) => flags[key] !== undefined;
  for (const [key, [needs, excludes]] of Object.entries(RULES).filter(([key]) => isGiven(key))) {
    if (needs.length > 0 && !needs.some(isGiven))
      throw usageError(`${spelt(key)} needs ${needs.map(spelt).join(' or ')}`);
    const other = excludes.find(isGiven);
    if (other) throw usageError(`${spelt(key)} cannot be used with ${spelt(other)}`);
  }
}
