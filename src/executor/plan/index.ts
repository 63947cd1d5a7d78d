// The two ends of a saved plan: the run that makes it, and the run that is kept to it.
import { accessSync, constants, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { FettleError, messageOf } from '../../diagnostics/diagnostic.ts';
import { nameSome, plural } from '../../diagnostics/wording.ts';
import type { Playbook } from '../../playbook/playbook.ts';
import type { Review } from '../../plugin/review.ts';
import { type PlaybookSource, playbooksOf } from '../run/playbook-sources.ts';
import type { Run } from '../run/run.ts';
import { localKey } from '../saved/local-key.ts';
import { Allowance, type Allowed } from './allowance.ts';
import { Applier } from './applier.ts';
import { Stocktaking } from './inputs.ts';
import { checkReplaceable, readPlanFile, writePlanFile } from './plan-file.ts';
import { Planner } from './planner.ts';

const MOST_NAMED = 20;

async function load(run: Run, sources: readonly PlaybookSource[], stock: Stocktaking): Promise<Playbook[]> {
  const playbooks = await playbooksOf(run, sources);
  run.checkLimit();
  await stock.begin(sources, playbooks);
  return playbooks;
}

/** Gives the playbooks to run in check mode, and what to call with the run's exit code. */
export async function beginPlan(run: Run, sources: readonly PlaybookSource[], out: string | undefined) {
  const { settings } = run.project;
  const file = out === undefined ? undefined : settings.config.path(out);
  // Better known before the run than after it.
  if (file !== undefined) checkWritable(file);
  const key = file === undefined ? undefined : localKey(settings);
  const stock = new Stocktaking(run);
  const planner = new Planner(run, stock);
  run.overseer = planner;
  const finish = (exitCode: number): Review => {
    const plan = planner.finish(exitCode);
    if (file && key) writePlanFile(file, plan, key);
    return plan.review;
  };
  return { playbooks: await load(run, sources, stock), finish };
}

function checkWritable(file: string): void {
  checkReplaceable(file);
  try {
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
  } catch (error) {
    throw new FettleError({ code: 'plan-unwritable', summary: `cannot write ${file}: ${messageOf(error)}` });
  }
}

/** Gives the playbooks to run, unless they or the run's other inputs are not the plan's. */
export async function beginApply(run: Run, sources: readonly PlaybookSource[], file: string, allowed: Allowed) {
  const { settings, report } = run.project;
  const plan = readPlanFile(settings.config.path(file), settings);
  if (!plan.isComplete) {
    const summary = `${file} cannot be applied, since a host failed while it was made or the run was cut short`;
    const hint = 'mend the failure or leave the host out with --limit, and plan again';
    throw new FettleError({ code: 'plan-incomplete', summary, hint });
  }
  const stock = new Stocktaking(run);
  const allowance = new Allowance(plan, allowed, stock);
  run.overseer = new Applier(plan, allowance, stock);
  const playbooks = await load(run, sources, stock);
  const differences = stock.differencesFrom(plan.inputs);
  if (differences.length > 0) {
    const more = differences.length > MOST_NAMED ? [`and ${differences.length - MOST_NAMED} more`] : [];
    throw new FettleError({
      code: 'plan-outdated',
      summary: [`${file} was made for another run:`, ...differences.slice(0, MOST_NAMED), ...more].join('\n  '),
      hint: 'give the playbooks, inventory and flags that the plan was made with, or plan again',
    });
  }
  const withheld = [...new Set(allowance.withheld.map(({ name }) => `"${name}"`))];
  if (withheld.length > 0) {
    report({
      severity: 'warning',
      code: 'dependent-tasks',
      summary: `${plural(withheld.length, 'task')} may need to do more than the plan shows, which fails the host: ${nameSome(withheld, 5)}`,
      hint: 'allow that with --allow or --allow-dependent',
    });
  }
  return playbooks;
}
