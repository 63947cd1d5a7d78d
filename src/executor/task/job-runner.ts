import type { AsyncJob } from '../../plugin/async-job.ts';
import { ModuleFailure } from '../../plugin/module.ts';
import { unstartedReply } from '../../session/command-exchange.ts';
import { type Forecast, type Host, type Step, Unreachable } from '../../session/host.ts';
import { jobVariables, KILLED_MESSAGE, launchScript } from '../../session/job-script.ts';
import { Reply } from '../../session/reply.ts';
import { Script, sh } from '../../session/script.ts';
import type { Detacher } from '../../session/task-setting.ts';

/** How long past its limit a job's host may stay out of reach. */
export const GRACE_SECONDS = 10;
/** How often Ansible's own watcher looks at a job. */
const STEP_SECONDS = 5;
/** An answer takes no longer than this, unless the link has gone without a word. */
export const SILENCE_MS = 15_000;
const NOT_THERE_RC = 3;

/** For a step that is not the module's last. Nobody reads it, unless the controller has gone. */
const CUT_SHORT: Forecast = { result: { failed: true, msg: 'the controller did not see the task through' } };

export const tooSlow = (limit: number): string => `async task did not complete within the requested time - ${limit}s`;

/**
 * How long a job really gets. Ansible notices the limit only at its next poll, and its watcher only a step later, which
 * `sleep 2 && reboot` with `async: 1` relies on.
 */
export function allowedSeconds(limit: number, poll: number): number {
  const roundedUp = (step: number) => Math.ceil(limit / step) * step;
  const watched = roundedUp(STEP_SECONDS) + STEP_SECONDS;
  return poll > 0 ? Math.min(watched, roundedUp(poll)) : watched;
}

interface JobSetting {
  /** In seconds. A `poll` of zero means that nobody waits for the job. */
  readonly limit: number;
  readonly poll: number;
  wait(seconds: number): Promise<void>;
  /** Called once in each interval of `poll`. */
  onPoll(): void;
}

/** Runs the steps of an async task's module as jobs on the host, so that they need neither the link nor fettle. */
export class JobRunner implements Detacher {
  readonly setUp: string;
  /** Whether the host is at work on a step. */
  isRunning = false;
  /** After so many seconds the controller gives up on the task. */
  readonly patience: number;
  readonly #allowed: number;
  readonly #startedAt = Date.now();
  #count = 0;
  #polls = 0;
  #handOver = () => {};
  /** Resolves when the host has all that is left of the task, and will write its result. The module is then left. */
  readonly handedOver = new Promise<undefined>((resolve) => {
    this.#handOver = () => resolve(undefined);
  });

  /** `host` does not detach what it is given. */
  constructor(
    private readonly job: AsyncJob,
    private readonly host: Host,
    private readonly setting: JobSetting,
  ) {
    this.#allowed = allowedSeconds(setting.limit, setting.poll);
    this.patience = this.#allowed + GRACE_SECONDS;
    this.setUp = jobVariables(job.folder, this.patience).text;
  }

  /** Without polling, the steps that lead up to the last one are over before the task says that it has started. */
  takes(forecast: Forecast | undefined): boolean {
    return forecast !== undefined || this.setting.poll > 0;
  }

  async carryOut(steps: readonly Step[], forecast?: Forecast): Promise<Reply[]> {
    const { job, setting } = this;
    const dir = `${job.folder}/${++this.#count}`;
    const isHandedOver = setting.poll <= 0 || forecast?.output === 'command';
    const launch = launchScript({
      steps,
      forecast: forecast ?? CUT_SHORT,
      file: job.file,
      unfinished: job.unfinished,
      folder: job.folder,
      dir,
      limitSeconds: Math.max(1, Math.ceil(this.#allowed - this.#elapsed)),
      lateMessage: tooSlow(setting.limit),
      isPolled: !isHandedOver,
      needsPause: forecast !== undefined,
    });
    const unstarted = (await this.host.apply([launch]))[0]?.stdout.trim();
    const [first] = steps;
    if (unstarted && first && !(first instanceof Script)) return [unstartedReply(unstarted, first)];
    this.isRunning = true;
    if (!isHandedOver) return this.#replies(dir);
    this.#handOver();
    return new Promise(() => {});
  }

  /** Asks until there is an answer, on a new connection after a loss: the job may be restarting the network. */
  async poll<T>(ask: (host: Host) => Promise<T | undefined>): Promise<T> {
    const { limit, poll, wait, onPoll } = this.setting;
    // It looks sooner than `poll` asks at first, so that a short job does not wait out a whole interval.
    for (let pause = 0.01; this.#elapsed < this.patience; pause = Math.min(pause * 1.5, poll)) {
      // A job that ends just in time must be seen before the controller gives up.
      await wait(Math.min(pause, Math.max(1, this.#allowed - this.#elapsed)));
      const answer = await this.#unlessUnreachable(ask);
      if (answer !== undefined) return answer;
      for (; this.#elapsed >= (this.#polls + 1) * poll; this.#polls++) onPoll();
    }
    throw new ModuleFailure(tooSlow(limit));
  }

  async #unlessUnreachable<T>(ask: (host: Host) => Promise<T | undefined>): Promise<T | undefined> {
    const silence = AbortSignal.timeout(SILENCE_MS);
    try {
      return await ask(this.host.until(silence));
    } catch (error) {
      if (!(error instanceof Unreachable) && error !== silence.reason) throw error;
      await this.host.disconnect();
      return undefined;
    }
  }

  get #elapsed(): number {
    return (Date.now() - this.#startedAt) / 1000;
  }

  async #replies(dir: string): Promise<Reply[]> {
    const replies = await this.poll(async (host) => {
      const ending = sh`[ -e ${dir}/how ] || exit ${NOT_THERE_RC}; exec cat ${dir}/how`;
      const how = (await host.query(ending, { missingRc: NOT_THERE_RC }))?.trim();
      if (how === undefined) return undefined;
      if (how === 'late' || how === 'killed') return how;
      // The outputs may be too large to come within the time for an answer.
      const read = async (name: string) => (await this.host.probe(sh`exec cat ${dir}/${name}`)).stdoutBytes;
      const reply = async (rc: string, index: number) => {
        const [stdout, stderr] = await Promise.all([read(`${index + 1}.out`), read(`${index + 1}.err`)]);
        return new Reply(Number(rc), stdout, stderr);
      };
      return Promise.all(how.split(' ').map(reply));
    });
    this.isRunning = false;
    if (typeof replies !== 'string') return replies;
    throw new ModuleFailure(replies === 'late' ? tooSlow(this.setting.limit) : KILLED_MESSAGE);
  }
}
