import { join } from 'node:path';
import { loadIncluded } from '../../executor/play/includes.ts';
import type { Run } from '../../executor/run/run.ts';
import { tryRendering } from '../../executor/task/lenient.ts';
import { glob } from '../../machine/glob.ts';
import type { Step } from '../../playbook/block.ts';
import { writtenText } from '../../playbook/fields.ts';
import { FREE_FORM } from '../../playbook/invocation.ts';
import { keywordValue } from '../../playbook/keywords.ts';
import type { Lineage } from '../../playbook/lineage.ts';
import type { Play } from '../../playbook/play.ts';
import { Handler, type Task } from '../../playbook/task.ts';
import { TaskLoader } from '../../playbook/task-loader.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { Template } from '../../values/deferred.ts';
import { type Dict, isDict, isList, type Value } from '../../values/value.ts';
import { PlayVariables } from '../../variables/play-variables.ts';
import { type Reach, type Stages, stagesOf, unless } from './reach.ts';

/** Without any inventory, a project is judged as if each play had hosts. */
function hasNoHosts(run: Run, { hosts: { value } }: Play): boolean {
  return run.inventory.hosts.size > 0 && typeof value === 'string' && run.select(value).length === 0;
}

/** Every task that a play could run, found without running any: dynamic includes are followed where they can be. */
export class Outline {
  readonly tasks = new Map<Task, Stages>();
  /** Includes whose file or role only the run can name. */
  readonly unfollowed: Task[] = [];
  readonly variables: PlayVariables;
  readonly #includes: Record<Reach, Task[]> = { sure: [], conditional: [] };
  readonly #visited = new Set<string>();

  static async of(run: Run, play: Play, onError: (error: unknown, reach: Reach) => void): Promise<Outline> {
    const outline = new Outline(run, play, onError);
    await run.variables.enterFolder(play.folder);
    await outline.variables.prepare()?.catch((error) => onError(error, 'sure'));
    outline.#add([...play.sections.flat(), ...play.handlers], 'sure', unless(hasNoHosts(run, play), 'sure'));
    // The surest way to a file is the one that counts, so it is taken first. The lists grow as they are read.
    for (const reach of ['sure', 'conditional'] as const) {
      for (const task of outline.#includes[reach]) await outline.#follow(task, reach);
    }
    return outline;
  }

  private constructor(
    private readonly run: Run,
    readonly play: Play,
    private readonly onError: (error: unknown, reach: Reach) => void,
  ) {
    this.variables = new PlayVariables(run.variables, play);
  }

  /** Sees the variables that do not depend on a host, and runs no lookup. */
  templar(lineage: Lineage): Templar {
    return this.run.project.templarWithoutLookups(this.run.variables.scope({ play: this.variables, lineage }));
  }

  /** What one of the task's arguments is, for each item of its loop. Undefined when only the run can tell. */
  async foresee({ lineage, loop }: Task, written: Value): Promise<Value[] | undefined> {
    const templar = this.templar(lineage);
    const alone = await tryRendering(templar, () => templar.render(written));
    if (alone !== undefined) return [alone];
    if (!loop || (loop.lookup && loop.lookup !== 'items')) return undefined;
    return tryRendering(templar, () => {
      const name = keywordValue(loop.control, 'loop_var', templar) ?? 'item';
      const items = templar.render(loop.value);
      if (!isList(items)) return undefined;
      return (loop.lookup ? items.flat() : items).map(
        (item) => templar.with(new Map([[name, item]])).render(written) ?? null,
      );
    });
  }

  #add(steps: readonly Step[], loaded: Reach, entered?: Reach): void {
    for (const [task, stages] of stagesOf(steps, loaded, entered)) {
      if (!(task instanceof Handler) && !this.run.tags.includes(task.lineage.tags)) continue;
      this.tasks.set(task, stages);
      if (!task.isInclude) continue;
      // A host's own variables may change a templated name.
      const isTemplated = [...task.invocation.args.values()].some((value) => value instanceof Template);
      this.#includes[unless(isTemplated, stages.run)].push(task);
    }
  }

  async #follow(task: Task, reach: Reach): Promise<void> {
    const written: Dict = new Map([...task.invocation.args].filter(([key]) => key !== 'apply'));
    const name = written.get('file') ?? written.get(FREE_FORM);
    const foreseen = task.invocation.spread.length > 0 ? undefined : await this.foresee(task, written);
    const guesses = name instanceof Template ? this.#filesLike(name, task.lineage) : [];
    if (!foreseen && guesses.length === 0) this.unfollowed.push(task);
    for (const args of foreseen?.filter(isDict) ?? []) await this.#load(task, args, reach);
    for (const file of guesses) await this.#load(task, new Map([['file', file]]), reach);
  }

  async #load(task: Task, args: Dict, reach: Reach): Promise<void> {
    const recover = (error: unknown) => this.onError(error, reach);
    const loader = new TaskLoader(this.run.loadContext(recover), this.play, task instanceof Handler);
    try {
      const { block, tasks, source } = await loadIncluded(loader, task, { args, variables: new Map() });
      const key = [source, args.get('tasks_from'), task.action === 'include_tasks' && task.lineage.role?.path].join(
        '\0',
      );
      if (this.#visited.has(key)) return;
      this.#visited.add(key);
      this.#add([block, ...tasks.slice(block.tasks().length)], reach);
    } catch (error) {
      recover(error);
    }
  }

  /** The task files that a templated name could stand for: "setup-{{ family }}.yml" is read as "setup-*.yml". */
  #filesLike(name: Template, { role, folders }: Lineage): string[] {
    const pattern = writtenText(name)
      .trim()
      .replace(/\{\{.*?\}\}/gs, '*');
    // Outside a role, a bare "*.yml" would take in files that have nothing to do with this play.
    if (!role && /^[*]+(\.ya?ml)?$/.test(pattern)) return [];
    const bases = new Set([...folders.slice(0, 1), role ? join(role.path, 'tasks') : this.play.folder]);
    return [...bases]
      .flatMap((base) => glob(join(base, pattern)))
      .filter((path) => /\.ya?ml$/.test(path) && this.#mayHoldTasks(path))
      .sort();
  }

  /** Not a playbook, and not variables. One that cannot be read is kept, so that loading it reports why. */
  #mayHoldTasks(path: string): boolean {
    try {
      const data = this.run.project.files.readData(path);
      return (
        isList(data) && !data.some((entry) => isDict(entry) && (entry.has('hosts') || entry.has('import_playbook')))
      );
    } catch {
      return true;
    }
  }
}
