import { setTimeout as sleep } from 'node:timers/promises';
import { dumpJson } from '../formats/json/index.ts';
import type { Host } from '../session/host.ts';
import { PAUSE_SECONDS } from '../session/job-script.ts';
import { sh } from '../session/script.ts';
import { textToBytes } from '../text/bytes.ts';
import { fromPlain } from '../values/plain.ts';
import { str } from '../values/repr.ts';
import type { Dict } from '../values/value.ts';
import type { TaskContext } from './module.ts';
import { readResult } from './module-output.ts';
import { expandPath } from './options/expand-path.ts';

/** Ansible takes about this long to get to its next task, so playbooks find a short job finished at their first look. */
const ANSIBLE_STEP_MS = 200;
/** The host pauses before it begins a job's work. */
const HEAD_START_MS = PAUSE_SECONDS * 1000 + ANSIBLE_STEP_MS;
const LOOK_AGAIN_MS = 30;
/** When the head start of each job that has just been left to its host ends. */
const headStarts = new Map<string, number>();

/** The results file of an `async` task on its host, which outlives the connection and the controller. It is Ansible's. */
export class AsyncJob {
  private constructor(
    private readonly context: TaskContext,
    private readonly home: string,
    readonly id: string,
  ) {}

  static async open(context: TaskContext, id: string): Promise<AsyncJob> {
    const { host, templar, controller } = context;
    const home = (await templar.settle(() => templar.variable('ansible_async_dir'))) ?? controller.settings.asyncDir;
    const expanded = await expandPath(host, str(home));
    return new AsyncJob(
      context,
      expanded.startsWith('/') ? expanded : `${(await host.platform()).cwd}/${expanded}`,
      id,
    );
  }

  get file(): string {
    return `${this.home}/${this.id}`;
  }

  /** Holds the job's other files while it runs. */
  get folder(): string {
    return `${this.file}.d`;
  }

  /** What the file holds until the job is over. */
  get unfinished(): string {
    return dumpJson(fromPlain({ started: true, finished: false, ansible_job_id: this.id }));
  }

  /** What every result about the job starts from. */
  describe(finished: boolean): Dict {
    return describeJob(this, finished);
  }

  /** For a task that was over before there was anything to detach. */
  async record(result: Dict): Promise<void> {
    const temporary = `${this.file}.new`;
    const write = sh`umask 077; mkdir -p -- ${this.home} && cat >${temporary} && mv -f -- ${temporary} ${this.file}`;
    await this.context.host.apply([write.withInput(textToBytes(dumpJson(result)))]);
  }

  /** Undefined when the host has no such job. */
  async status(host: Host = this.context.host): Promise<Dict | undefined> {
    const { rc, stdout } = await host.probe(sh`exec cat -- ${this.file}`);
    return rc === 0 ? jobStatus(this, stdout, this.context) : undefined;
  }

  giveHeadStart(): void {
    for (const [id, end] of headStarts) {
      if (end > Date.now()) break;
      headStarts.delete(id);
    }
    headStarts.set(this.id, Date.now() + HEAD_START_MS);
  }

  /** Its status once it has finished or has had its head start. */
  async settledStatus(): Promise<Dict | undefined> {
    for (;;) {
      const isLastLook = Date.now() >= (headStarts.get(this.id) ?? 0);
      const status = await this.status();
      if (isLastLook || status?.get('finished') !== false) return status;
      await sleep(LOOK_AGAIN_MS, undefined, { signal: this.context.signal });
    }
  }

  /** A job that is still running keeps its folder, unless `whole` is set. */
  async erase({ whole } = { whole: false }): Promise<void> {
    await this.context.host.query(sh`rm -rf -- ${this.file} ${whole ? this.folder : []}`);
  }
}

type JobName = Pick<AsyncJob, 'id' | 'file'>;

export const describeJob = ({ id, file }: JobName, finished: boolean): Dict =>
  fromPlain({ ansible_job_id: id, results_file: file, started: true, finished });

/** From the text of its file. */
export function jobStatus(job: JobName, text: string, context: TaskContext): Dict {
  const recorded = readResult({ rc: 0, stdout: text, stderr: '' }, context);
  const isOver = !(recorded.has('started') && !recorded.get('finished'));
  return new Map([['stdout', ''], ['stderr', ''], ...(isOver ? recorded : []), ...describeJob(job, isOver)]);
}
