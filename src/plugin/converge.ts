import { interruptibly } from '../pacing/pacer.ts';
import { STALE_RC, StepFailed } from '../session/host.ts';
import type { Reply } from '../session/reply.ts';
import {
  ModuleFailure,
  type ModuleResult,
  type Plan,
  type ProgramPlan,
  type StateModule,
  type TaskContext,
} from './module.ts';

const MOST_ATTEMPTS = 200;

/** Reads, decides and applies: one round trip when nothing needs doing, and two when something does. */
export async function converge<Args, State>(
  module: Pick<StateModule<Args, State>, 'read' | 'decide'>,
  args: Args,
  context: TaskContext,
): Promise<ModuleResult> {
  const { host, check, signal } = context;
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    const state = await module.read(host, args, context);
    let decision = await interruptibly(signal, () => module.decide(state, args));
    while ('judge' in decision) decision = await carryOut(decision, context);
    const plan = check ? { ...decision, ...decision.dryRun } : decision;
    const changed = plan.steps.length > 0;
    if (context.propose) {
      const extent = check && changed ? await plan.extent?.() : undefined;
      await context.propose({ kind: 'plan', steps: plan.steps, diff: plan.diff, extent, isRetry: attempt > 1 });
    }
    let finished: ModuleResult | undefined;
    if (changed && !check) {
      await plan.prepare?.(host);
      const replies = await applyPlan(plan, context).catch((error) => unlessStale(error, plan));
      if (!replies) {
        // Random waits spread out writers that keep colliding.
        await context.wait(Math.random() * Math.min(attempt / 100, 0.25));
        continue;
      }
      finished = await plan.finish?.(replies, host);
    }
    for (const warning of plan.warnings ?? []) context.warn(warning);
    if ((changed || plan.result?.changed) && plan.diff) context.addDiff(plan.diff);
    return { changed, ...plan.result, ...finished };
  }
  throw new ModuleFailure(
    `something else on the host kept changing this between read and write, ${MOST_ATTEMPTS} times`,
  );
}

/** The decision that ends a task with nothing more to run. */
export const concluded = (result: ModuleResult, diff?: Plan['diff']): Plan => ({ steps: [], result, diff });

/** Runs the program, or in check mode its dry run. */
export async function carryOut<Outcome>(
  plan: ProgramPlan<Outcome>,
  context: TaskContext,
  host = context.host,
): Promise<Outcome> {
  const attempt = context.check ? plan.dryRun : plan;
  // A program that is its own dry run only reads.
  const propose = 'command' in plan.dryRun && plan.dryRun.command === plan.command ? undefined : context.propose;
  const proposal = { kind: plan.isUpkeep ? 'upkeep' : 'program', steps: [plan.command] } as const;
  if (propose && (attempt === plan || 'outcome' in attempt)) await propose(proposal);
  if ('outcome' in attempt) return attempt.outcome;
  if (attempt === plan) await plan.prepare?.(host);
  const reply = await host.run(attempt.command, attempt.forecast);
  if (propose && attempt !== plan) await propose({ ...proposal, extent: plan.extent?.(reply) });
  return attempt.judge(reply, host);
}

/** Applies steps that a later read depends on. It gives false if check mode held them back. */
export async function applyStage(
  { steps, explain, isUpkeep }: Pick<Plan, 'steps' | 'explain'> & Pick<ProgramPlan<unknown>, 'isUpkeep'>,
  { host, check, propose }: TaskContext,
): Promise<boolean> {
  if (steps.length === 0) return true;
  if (propose) await propose({ kind: isUpkeep ? 'upkeep' : 'stage', steps });
  if (check) return false;
  await host.apply(steps).catch((error: unknown) => {
    throw (error instanceof StepFailed && explain?.(error)) || error;
  });
  return true;
}

/** A host that is left alone could not decide again about a file that has changed, so its writes are seen through. */
async function applyPlan({ steps, result }: Plan, { host, async }: TaskContext): Promise<Reply[]> {
  const attended = async === 'unattended' ? steps.findLastIndex((step) => 'input' in step && step.input) + 1 : 0;
  if (attended === 0) return host.apply(steps, { result });
  const replies = await host.apply(steps.slice(0, attended));
  return [...replies, ...(await host.apply(steps.slice(attended), { result }))];
}

function unlessStale(error: unknown, plan: Plan): undefined {
  if (!(error instanceof StepFailed)) throw error;
  // A supervised program's exit codes are its own.
  if (error.reply.rc === STALE_RC && !('argv' in error.step)) return undefined;
  throw plan.explain?.(error) ?? error;
}
