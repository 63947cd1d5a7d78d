import { lacks, newerThanVersion } from '../../config/version-rules.ts';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { parseError } from '../../playbook/fields.ts';
import { FREE_FORM } from '../../playbook/invocation.ts';
import { Handler, type Task } from '../../playbook/task.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { str } from '../../values/repr.ts';
import type { TurnLog } from '../run/run-journal.ts';
import { firstFalse, skippedResult } from '../task/item-executor.ts';
import { type Job, templarFor } from '../task/job.ts';
import { newOutcome, resultEvent, statusOf, type TaskOutcome } from '../task/outcome.ts';
import { delegateName, hostRequest, renderConnection } from '../task/target.ts';
import type { HostState } from './host-state.ts';
import type { TaskQueueManager } from './task-queue-manager.ts';

interface MetaAction {
  /** The first host's condition decides for all. */
  readonly once?: boolean;
  /** Ansible does it whatever `when` says. */
  readonly unconditional?: boolean;
  run(manager: TaskQueueManager, state: HostState, job: Job): void | Promise<void>;
}

const ACTIONS: Readonly<Record<string, MetaAction>> = {
  noop: { unconditional: true, run() {} },
  flush_handlers: { run: (manager, state) => manager.flushHandlers(state) },
  end_host: { run: (manager, state) => manager.remove(state, manager.endedHosts) },
  end_role: { run: (_, state) => state.leaveRole() },
  end_batch: { once: true, run: (manager) => manager.end('batch') },
  end_play: { once: true, run: (manager) => manager.end('play') },
  clear_facts: { once: true, run: ({ parts, hosts }) => parts.run.variables.clearFacts(hosts) },
  clear_host_errors: {
    once: true,
    run({ parts: { run, hosts }, iterator }) {
      for (const name of hosts.all) for (const lost of [run.failed, run.unreachable]) lost.delete(name);
      iterator.changeAll((state) => state.forgetFailure());
    },
  },
  refresh_inventory: {
    unconditional: true,
    once: true,
    async run({ parts: { run, hosts }, iterator }) {
      await run.refreshInventory();
      run.variables.hostvars.forgetAll();
      const isGone = (name: string) => !run.inventory.host(name);
      for (const name of hosts.all.filter(isGone)) hosts.drop(name);
      iterator.changeAll((state) => {
        if (isGone(state.name)) state.end();
      });
    },
  },
  reset_connection: {
    unconditional: true,
    async run({ parts: { run } }, _, job) {
      const templar = templarFor(job);
      const delegate = await templar.settle(() => delegateName(job, templar));
      const target = await templar.settle(() => ({
        delegate: delegate === undefined ? undefined : run.variables.delegate(delegate),
        connection: renderConnection(job, templar),
        environment: new Map(),
      }));
      await run.connections.reset(hostRequest(job, target, { templar, signal: run.signal }));
    },
  },
};

export function metaAction(name: string, task: Task): MetaAction {
  const { span } = task.invocation;
  const action = Object.hasOwn(ACTIONS, name) ? ACTIONS[name] : undefined;
  if (!action) {
    const hint = didYouMean(name, Object.keys(ACTIONS)) ?? `there are ${Object.keys(ACTIONS).join(', ')}`;
    throw new FettleError({ code: 'unknown-meta', summary: `there is no meta action "${name}"`, span, hint });
  }
  if (task instanceof Handler && (name === 'flush_handlers' || name === 'end_role')) {
    const problem = { code: 'misplaced-meta', summary: `a handler cannot be "meta: ${name}"`, span };
    // Ansible's exit codes differ for the two.
    throw name === 'end_role' ? parseError(problem) : new FettleError(problem);
  }
  if (name === 'end_role' && !task.lineage.role) {
    throw parseError({
      code: 'misplaced-meta',
      summary: '"meta: end_role" belongs in a role',
      span,
      hint: 'outside one, use end_host',
    });
  }
  return action;
}

/** Meta tasks count for nothing in the recap. As in Ansible, each host that runs one gets a banner of its own. */
export async function runMeta(
  manager: TaskQueueManager,
  states: readonly HostState[],
  jobFor: (state: HostState) => Job,
  runOnce: boolean,
  log?: TurnLog,
) {
  const { project } = manager.parts.run;
  // What one host decided for all before the run was resumed still holds.
  const hasDecided = ({ name }: HostState) => Number(log?.hasDone(name));
  for (const state of log ? states.toSorted((a, b) => hasDecided(b) - hasDecided(a)) : states) {
    const job = jobFor(state);
    const { play, task, info, host } = job;
    await play.prepare(host);
    const templar = templarFor(job);
    const name = str((await templar.settle(() => templar.render(task.invocation.args.get(FREE_FORM) ?? ''))) ?? '');
    const action = metaAction(name.trim(), task);
    const outcome = log?.recall(host.name) ?? (await decide(action, task, templar));
    if (action.unconditional && task.lineage.when.length > 0) {
      const summary = `"meta: ${name}" runs whatever its "when" says`;
      project.report({ severity: 'warning', code: 'unconditional-meta', summary, span: task.span });
    }
    const isShown = !task.isFlush && !log?.hasDone(host.name);
    if (isShown) project.emit({ type: 'task-start', task: info, hosts: [host.name] });
    if (lacks(project.settings, name)) throw new FettleError(newerThanVersion(project.settings, name, task.span));
    if (statusOf(outcome) !== 'skipped') await action.run(manager, state, job);
    else if (isShown) project.emit(resultEvent(outcome, job, host.name));
    log?.keep(host.name, outcome);
    if (action.once || runOnce) return;
  }
}

async function decide({ unconditional }: MetaAction, task: Task, templar: Templar): Promise<TaskOutcome> {
  const unmet = unconditional ? undefined : await templar.settle(() => firstFalse(task.lineage.when, templar));
  return unmet === undefined ? newOutcome() : { ...newOutcome(), result: skippedResult(unmet) };
}
