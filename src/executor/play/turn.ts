import { FettleError, unlessRefused } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { BlockStep } from '../../playbook/block-step.ts';
import { type KeywordName, keywordValue } from '../../playbook/keywords.ts';
import { Handler, type Task } from '../../playbook/task.ts';
import type { TaskInfo } from '../../plugin/events.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { Template } from '../../values/deferred.ts';
import { calleeOf } from '../callee/callee.ts';
import type { Run } from '../run/run.ts';
import type { TurnLog } from '../run/run-journal.ts';
import { type Job, templarFor } from '../task/job.ts';
import { lenientText, unlessExpected } from '../task/lenient.ts';
import { resultEvent, statusOf, type TaskOutcome } from '../task/outcome.ts';
import type { HandlerIndex } from './handlers.ts';
import type { HostState } from './host-state.ts';
import { expandIncludes } from './includes.ts';
import { runLookingAhead } from './look-ahead.ts';
import { runMeta } from './meta.ts';
import type { NextTask } from './play-iterator.ts';
import { repeat } from './repeat.ts';
import { ResultRecorder } from './result-recorder.ts';
import { confirmStep } from './step.ts';
import type { TaskQueueManager } from './task-queue-manager.ts';

/** Runs one task for the hosts that have reached it. */
export async function runTurn(manager: TaskQueueManager, { task, states }: NextTask, lockstep: boolean): Promise<void> {
  const { run, variables: play } = manager.parts;
  const [leader] = states;
  if (!leader) return;
  run.signal.throwIfAborted();
  if (task instanceof Handler) for (const state of states) state.dueHandlers.delete(task);

  // The first host's variables decide what holds for the task as a whole.
  const baseFor = (state: HostState) => {
    const gate = run.gate.within({ taskId: task.id, host: state.name });
    // Under the free strategy, a refresh may take a host out of the inventory as its turn begins.
    return { services: run.services, play, task, gate, host: run.variables.delegate(state.name) };
  };
  const base = baseFor(leader);
  // After an error here or in loading the callee, each host meets it again when it runs the task, and fails with it.
  await run.variables.prepare(task.lineage);
  await play.prepare(base.host)?.catch(unlessExpected);
  const templar = templarFor(base);
  const described = await templar.settle(() => describeTurn(run, task, templar));
  run.started?.noteTask(task);
  const turn = { task, states, lockstep, baseFor, ...described };
  const start = () => ({ task, hosts: namesOf(states), lockstep, isGathering: task === manager.parts.gather });
  const taken = await (run.journal?.turn(start(), (log) => take(manager, turn, log)) ?? take(manager, turn));

  if (!taken || !lockstep) return;
  const { lost, isOnce } = taken;
  // As in Ansible, only the host that ran a task for all can be rescued from its failure.
  if (lost.size > 0 && (described.isFatal || isOnce)) manager.failOthers(lost, { mayRescue: !isOnce });
  manager.enforceFailureLimit();
}

interface DescribedTurn extends NextTask, ReturnType<typeof describeTurn> {
  readonly lockstep: boolean;
  baseFor(state: HostState): Omit<Job, 'info'>;
}

const namesOf = (states: readonly HostState[]) => states.map(({ name }) => name);

/** With a `log`, the hosts that did the task before the run was resumed get its outcome, and nothing is shown of them. */
async function take(manager: TaskQueueManager, turn: DescribedTurn, log?: TurnLog) {
  const { run } = manager.parts;
  const { task, states, lockstep, info, runOnce, throttle, isFatal } = turn;
  const named = (hosts: readonly string[]) => hosts.flatMap((host) => manager.iterator.states.get(host) ?? []);
  for (const state of named(log?.leaving ?? [])) manager.remove(state, manager.endedHosts);
  const isAsked = run.stepping && !task.isFlush && !(task instanceof BlockStep) && log?.isLive !== false;
  const isDeclined = isAsked && !(await confirmStep(run, info));
  if (isDeclined && !log) return undefined;
  const callee = await calleeOf(run.project.plugins, task).catch(unlessExpected);
  const jobFor = (state: HostState): Job => ({ ...turn.baseFor(state), info, callee });
  const isOnce = task.action !== 'meta' && (runOnce || callee?.action?.oncePerBatch === true);
  const takesPart = (host: string) => !isDeclined || log?.hasDone(host);
  const chosen = log ? named(log.choose(isOnce).filter(takesPart)) : isOnce ? states.slice(0, 1) : states;
  if (task.action === 'meta') return void (await runMeta(manager, chosen, jobFor, runOnce, log));

  if (!lockstep) warnOfLockstepKeywords(manager, task, { run_once: runOnce, any_errors_fatal: isFatal });
  const hosts = namesOf(chosen).filter((host) => !log?.hasDone(host));
  if (hosts.length > 0 && !task.isQuiet) run.project.emit({ type: 'task-start', task: info, hosts });
  const recorder = new ResultRecorder(manager, task, info, runOnce && lockstep);
  const work = async (state: HostState) => {
    run.signal.throwIfAborted();
    const job = jobFor(state);
    const outcome = log?.recall(state.name) ?? (await execute(manager, state, log?.follow(job) ?? job));
    recorder.record(state, outcome);
    log?.keep(state.name, outcome);
  };
  if (throttle > 0) await manager.throttle(task, throttle).each(chosen, (state) => run.pool.each([state], work));
  else await run.pool.each(chosen, work);
  recorder.applyUpdates();
  if (task.isInclude) await expandIncludes(manager, recorder, log);
  if (task instanceof BlockStep) repeat(task, recorder.inclusions);
  return { lost: recorder.lost, isOnce };
}

function describeTurn(run: Run, task: Task, templar: Templar) {
  const { keywords, role, tags } = task.lineage;
  const { settings, plugins } = run.project;
  const keyword = <Name extends KeywordName>(name: Name) => keywordValue(keywords, name, templar);
  const hidesArguments = keywords.no_log ? keywords.no_log.value !== false : settings.noLog;
  const { args } = task.invocation;
  const action = lenientText(task.invocation.action, templar);
  const info: TaskInfo = {
    id: task.id,
    name: lenientTitle(task, templar),
    action,
    gives: plugins.catalogued.traitsOf(action).gives,
    args: hidesArguments ? undefined : args,
    role: role?.name,
    isHandler: task instanceof Handler,
    checkMode: (keywords.check_mode?.value instanceof Template ? undefined : keyword('check_mode')) ?? run.check,
    tags,
    span: task.span,
  };
  return {
    info,
    runOnce: keyword('run_once') ?? false,
    throttle: keyword('throttle') ?? 0,
    // A faulty value fails each host as it prepares the task.
    isFatal: unlessRefused(() => keyword('any_errors_fatal')) ?? settings.anyErrorsFatal,
  };
}

function lenientTitle(task: Task, templar: Templar): string {
  const name = task.name !== undefined && lenientText(task.name, templar);
  if (name) return task.title(name);
  const { action } = task.invocation;
  return name === '' || action instanceof Template ? task.title(lenientText(action, templar)) : task.title();
}

/** The turns of quiet tasks that have had something to show after all. */
const announced = new WeakSet<TaskInfo>();

async function execute(manager: TaskQueueManager, state: HostState, job: Job): Promise<TaskOutcome> {
  const { run, strategy } = manager.parts;
  const { task, info, host } = job;
  const announce = () => run.project.emit({ type: 'host-start', task: info, host: host.name });
  if (!task.isQuiet) announce();
  const attempt = async (current: Job) => {
    const { hook, release } = run.forks.newPlace();
    const placed = { ...current, gate: job.gate.within({}, hook) };
    const start = (overseen: Job) => runLookingAhead(manager, state, overseen);
    const outcome = await (run.overseer?.oversee(placed, state, start) ?? start(placed)).finally(release);
    if (outcome.notify.length > 0 && statusOf(outcome) === 'changed')
      checkNotified(manager.handlers, outcome.notify, job);
    if (task.isQuiet) {
      if (statusOf(outcome) === 'ok') return outcome;
      if (!announced.has(info)) run.project.emit({ type: 'task-start', task: info, hosts: [host.name] });
      announced.add(info);
      announce();
    }
    run.project.emit(resultEvent(outcome, job, host.name));
    return outcome;
  };
  const debugsFailures = strategy.debugsFailures || run.project.settings.enableTaskDebugger;
  if (!debugsFailures && !task.lineage.keywords.debugger) return attempt(job);
  return (await import('./debugger.ts')).withDebugger(job, debugsFailures, attempt);
}

function checkNotified(
  handlers: HandlerIndex,
  names: readonly string[],
  { services: { project }, task, host }: Job,
): void {
  for (const name of names.filter((name) => handlers.find(name).length === 0)) {
    const problem = {
      code: 'handler-not-found',
      summary: `the task changed ${host.name}, but no handler is named "${name}" or listens to it`,
      span: task.lineage.keywords.notify?.span,
      hint:
        didYouMean(name, handlers.names()) ?? `add it under "handlers"; a handler's name cannot use a host's variables`,
    };
    if (project.settings.errorOnMissingHandler) throw new FettleError(problem);
    project.report({ ...problem, severity: 'warning' });
  }
}

function warnOfLockstepKeywords(
  { parts: { run, plan } }: TaskQueueManager,
  task: Task,
  used: Record<string, boolean>,
): void {
  const all = { ...used, max_fail_percentage: plan.maxFailPercentage !== undefined };
  for (const [name, isUsed] of Object.entries(all)) {
    if (!isUsed) continue;
    const summary = `"${name}" has no effect under the ${plan.info.strategy} strategy, where hosts do not wait for each other`;
    run.project.report({
      severity: 'warning',
      code: 'needs-lockstep',
      summary,
      span: task.lineage.keywords[name as KeywordName]?.span,
    });
  }
}
