import { relative } from 'node:path';
import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { Block } from '../../playbook/block.ts';
import { Fields } from '../../playbook/fields.ts';
import { findTaskFile, includedFile, roleRequest } from '../../playbook/includes.ts';
import { checkKeywords } from '../../playbook/keywords.ts';
import { type Lineage, within } from '../../playbook/lineage.ts';
import { openRole } from '../../playbook/role-loader.ts';
import { Handler, type Task } from '../../playbook/task.ts';
import { TaskLoader } from '../../playbook/task-loader.ts';
import { repr } from '../../values/repr.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import type { TurnLog } from '../run/run-journal.ts';
import { failureOf, type Inclusion, newOutcome, resultEvent } from '../task/outcome.ts';
import { checkModules, checkTasks } from './checks.ts';
import type { HostState } from './host-state.ts';
import type { ResultRecorder } from './result-recorder.ts';
import type { TaskQueueManager } from './task-queue-manager.ts';

const DEEPEST_INCLUDE = 1000;

interface Group {
  readonly inclusion: Inclusion;
  readonly states: HostState[];
}

/** Loads what an include task asked for, once for all the hosts that asked for the same, and puts it next in their way. */
export async function expandIncludes(
  manager: TaskQueueManager,
  recorder: ResultRecorder,
  log?: TurnLog,
): Promise<void> {
  const { run } = manager.parts;
  const { task, info } = recorder;
  const shares = new Map<HostState, { block: Block; rank: number }[]>();
  const taken = new Map<string, number>();
  for (const [rank, { inclusion, states }] of groupAlike(recorder.inclusions).entries()) {
    try {
      const { block, source } = await load(manager, task, inclusion, taken);
      const hosts = states.map(({ name }) => name).filter((host) => !log?.hasDone(host));
      if (hosts.length > 0) run.project.emit({ type: 'include', task: info, source, hosts, label: inclusion.label });
      for (const state of states) {
        run.stats.of(state.name).ok++;
        getOrAdd(shares, state, () => []).push({ block, rank });
      }
    } catch (error) {
      // A file that is there but broken ends the run, as it would have before it began.
      if (!(error instanceof FettleError) || error.exitCode !== ExitCode.error) throw error;
      for (const state of states) {
        log?.noteUnloadable(state.name, error);
        if (error.code === 'include-cycle' && !recorder.lost.has(state)) state.leaveRecursion();
        const outcome = { ...newOutcome(), ...failureOf(error, task.span) };
        run.project.emit(resultEvent(outcome, recorder, state.name));
        recorder.record(state, outcome);
      }
    }
  }
  for (const [state, share] of shares) if (!recorder.lost.has(state)) state.insertShare(share);
}

/** In the order first seen. A host that asks for the same thing twice is in two groups. */
function groupAlike(inclusions: ReadonlyMap<HostState, readonly Inclusion[]>): Group[] {
  const groups = new Map<string, Group>();
  const identify = identities();
  for (const [state, asked] of [...inclusions].sort(([a], [b]) => a.order - b.order)) {
    const repeats = new Map<string, number>();
    for (const inclusion of asked) {
      const key = numbered(identify(inclusion), repeats);
      getOrAdd(groups, key, () => ({ inclusion, states: [] })).states.push(state);
    }
  }
  return [...groups.values()];
}

/** Every item of an extended loop carries the whole list, so each distinct list is spelt out only once. */
function identities(): (inclusion: Inclusion) => string {
  const numbers = new Map<Value, number>();
  const numberOf = (list: Value) => getOrAdd(numbers, list, () => getOrAdd(numbers, repr(list), () => numbers.size));
  const brief = (dict: Dict): Value =>
    Array.from(dict, ([key, value]) => [
      key,
      key === 'allitems' ? numberOf(value) : key === 'ansible_loop' && isDict(value) ? brief(value) : value,
    ]);
  return ({ args, variables }) => repr([[...args], brief(variables)]);
}

async function load(manager: TaskQueueManager, task: Task, inclusion: Inclusion, taken: Map<string, number>) {
  const { run, variables } = manager.parts;
  const loader = new TaskLoader(run.loadContext(), variables.play, task instanceof Handler);
  const loaded = await loadIncluded(loader, task, inclusion, taken);
  checkTasks(run, loaded.tasks);
  checkModules(run, loaded.tasks);
  await manager.handlers.update();
  return task instanceof Handler
    ? loaded
    : { ...loaded, block: loaded.block.filter((inner) => run.tags.includes(inner.lineage.tags)) };
}

/**
 * The file or role that an include task names. A role's variables and handlers join the loader's play. `taken` keeps
 * ids apart when hosts include one file with different items. `tasks` has all that was loaded, new handlers too.
 */
export async function loadIncluded(
  loader: TaskLoader,
  task: Task,
  { args, variables, index = 0 }: Inclusion,
  taken = new Map<string, number>(),
): Promise<{ block: Block; source: string; tasks: Task[] }> {
  const handlersBefore = loader.play.handlers.length;
  const tasksWith = (block: Block) => [...block.tasks(), ...loader.play.handlers.slice(handlersBefore)];
  const lineage = await lineageInside(task, variables, loader);
  const { span } = task.invocation;
  // Ids go by the item's position and not its value, which may be secret, or differ from run to run.
  const inside = (source: string) => within(lineage, numbered(`${index} ${source}`, taken));
  if (task.action === 'include_tasks') {
    const path = findTaskFile({ value: includedFile(args, span), span }, lineage, loader, { isDynamic: true });
    const source = relative(lineage.role?.path ?? loader.play.folder, path.value);
    const block = new Block(await loader.file(path, inside(source), { isIncluded: true }));
    return { block, source: path.value, tasks: tasksWith(block) };
  }
  const { request, isPublic } = roleRequest(
    args,
    span,
    new Map([...(task.fields.mapping('vars')?.dict ?? []), ...variables]),
  );
  const opened = await openRole(request, inside(JSON.stringify([request.name.value, request.include?.files])), loader);
  const { block, handlers } = await opened.load();
  const { privateRoleVars, config } = loader.context.settings;
  // An included role is private unless someone has asked otherwise, if only by turning the setting off.
  const isPublicBySetting = !privateRoleVars && config.origins.get('privateRoleVars')?.from !== 'default';
  loader.play.addRole(opened.role, { isPublic: isPublic ?? isPublicBySetting });
  loader.play.handlers.push(...handlers);
  return { block, source: request.name.value, tasks: tasksWith(block) };
}

/** Tells repeats of a key apart. */
function numbered(key: string, taken: Map<string, number>): string {
  taken.set(key, (taken.get(key) ?? 0) + 1);
  return `${taken.get(key)} ${key}`;
}

async function lineageInside(task: Task, variables: Dict, loader: TaskLoader): Promise<Lineage> {
  const { enclosing, span } = task;
  if (enclosing.includeDepth >= DEEPEST_INCLUDE) {
    throw new FettleError({
      code: 'include-cycle',
      summary: `includes are nested more than ${DEEPEST_INCLUDE} deep: ${[...enclosing.included, '...'].join(' -> ')}`,
      span,
      hint: 'an include that leads back to itself needs a "when" that becomes false',
    });
  }
  const params =
    variables.size > 0
      ? [{ values: variables, origin: 'the loop of an include' }, ...enclosing.params]
      : enclosing.params;
  const included = [...new Set([...enclosing.included, ...enclosing.imports])];
  const { collections } = task.lineage;
  const lineage = {
    ...enclosing,
    params,
    collections,
    imports: [],
    included,
    includeDepth: enclosing.includeDepth + 1,
  };
  const apply = task.invocation.args.get('apply') ?? null;
  if (apply === null) return lineage;
  const fields = Fields.of('"apply"', { value: apply, span });
  checkKeywords('block', fields);
  return loader.descend(lineage, fields, 'vars under apply');
}
