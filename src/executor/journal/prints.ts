import { createHmac } from 'node:crypto';
import { relative, resolve } from 'node:path';
import { unlessRefused } from '../../diagnostics/diagnostic.ts';
import { Masker } from '../../events/masking/masker.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { isFile } from '../../machine/file-system.ts';
import { writtenText } from '../../playbook/fields.ts';
import { CONNECTION_KEYWORDS } from '../../playbook/keywords.ts';
import { RoundStep } from '../../playbook/rounds.ts';
import type { Task } from '../../playbook/task.ts';
import type { Project } from '../../project/project.ts';
import { positionsOf } from '../../values/positions.ts';
import { type Dict, isDict, isList, type Value } from '../../values/value.ts';
import { digestOf } from '../saved/digest.ts';
import type { TaskPrint } from './records.ts';

/** Those that change what a task does, and not just how it is shown, timed or judged. */
const TELLING_KEYWORDS = (
  [...CONNECTION_KEYWORDS, 'check_mode', 'delegate_to', 'delegate_facts', 'run_once', 'notify'] as const
).toSorted();

/** Tells tasks by what they say. The digests are made with a key that the journal lacks, so they give nothing away. */
export class Prints {
  readonly keyId: string;
  readonly #ofTask = new WeakMap<Task, TaskPrint>();
  readonly #ofEntry = new WeakMap<Dict, string>();
  /** The digests of the tasks that the project has now, and the names of those among them that are new. */
  readonly #present = new Set<string>();
  readonly #newNames = new Set<string>();

  constructor(
    private readonly project: Project,
    private readonly key: Buffer,
    /** The playbook's. */
    private readonly folder: string,
  ) {
    this.keyId = this.digest(null);
  }

  digest(value: unknown): string {
    return createHmac('sha256', this.key).update(digestOf(value)).digest('base64url').slice(0, 16);
  }

  of(task: Task): TaskPrint {
    return getOrAdd(this.#ofTask, task, () => {
      const { fields, lineage, invocation } = task;
      const { keywords, when, environment, moduleDefaults } = lineage;
      // An implicit task, or one in an old syntax, does not stand in its file as it is.
      const path = positionsOf(fields.dict)?.span.file.path;
      const set = TELLING_KEYWORDS.flatMap((name) => (keywords[name] ? [[name, keywords[name].value]] : []));
      const lists = [environment, moduleDefaults].map((list) => list.map(({ value }) => value));
      return {
        title: this.masked(task.writtenName ?? writtenText(invocation.action)),
        file: path && this.place(path),
        own: this.#own(fields.dict),
        inherited: this.digest([set, when, lists, path ? [] : invocation.args]),
        step: task instanceof RoundStep ? task.purpose : undefined,
        key: this.keyId,
      };
    });
  }

  /** From the playbook's folder, so that the project can be moved. */
  place(path: string): string {
    return relative(this.folder, path);
  }

  masked(text: string): string {
    const { secrets } = this.project;
    return secrets.count > 0 ? Masker.of(secrets).text(text) : text;
  }

  /** Looks at what has become of the `recorded` tasks, without running the includes that lead to them. */
  survey(recorded: readonly TaskPrint[], loaded: readonly Task[]): void {
    const known = new Set(recorded.map(({ own }) => own));
    const files = [...new Set(recorded.flatMap(({ file }) => file ?? []))];
    for (const entry of [...loaded.map(({ fields }) => fields.dict), ...files.flatMap((file) => this.#tasksIn(file))]) {
      const [own, name] = [this.#own(entry), entry.get('name')];
      this.#present.add(own);
      if (name && !known.has(own)) this.#newNames.add(this.masked(writtenText(name)));
    }
  }

  /** The file may be in the middle of being edited. */
  digestsIn(file: string): string[] {
    return unlessRefused(() => this.#tasksIn(file).map((entry) => this.#own(entry))) ?? [];
  }

  /** No task is known to say this any more. */
  isGone({ own }: TaskPrint): boolean {
    return !this.#present.has(own);
  }

  /** Its file is still there, and no longer has it. */
  isSurelyGone(print: TaskPrint): boolean {
    return this.isGone(print) && this.#isThere(print.file);
  }

  /** Whether a task that is met in the place of a recorded one, which is gone, can be that task by its name. */
  isAlike(was: TaskPrint, now: TaskPrint): boolean {
    if (was.file !== now.file) return was.title === now.title && (was.file === undefined || now.file === undefined);
    return was.title === now.title || !this.hasNamesake(was);
  }

  /** Whether a task that has not run bears its name. */
  hasNamesake({ title }: TaskPrint): boolean {
    return this.#newNames.has(title);
  }

  #tasksIn(file: string): Dict[] {
    return this.#isThere(file) ? tasksAmong(this.project.files.readData(resolve(this.folder, file))) : [];
  }

  #isThere(file: string | undefined): file is string {
    return file !== undefined && isFile(resolve(this.folder, file));
  }

  #own(entry: Dict): string {
    return getOrAdd(this.#ofEntry, entry, () => this.digest(entry));
  }
}

const SECTIONS = ['pre_tasks', 'tasks', 'post_tasks', 'handlers', 'block', 'rescue', 'always'];

/** `list` has plays, blocks or tasks. */
function tasksAmong(list: Value | undefined): Dict[] {
  return (list !== undefined && isList(list) ? list.filter(isDict) : []).flatMap((entry) => {
    const sections = SECTIONS.filter((key) => entry.has(key));
    return sections.length > 0 ? sections.flatMap((key) => tasksAmong(entry.get(key))) : entry;
  });
}

export const describe = ({ title, file }: TaskPrint): string => `"${title}"${file === undefined ? '' : ` (${file})`}`;
