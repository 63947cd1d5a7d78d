import { type Command, type Host, type Reply, StepFailed } from '../session/host.ts';
import { sh } from '../session/script.ts';
import { PyDateTime } from '../values/dates/datetime.ts';
import { PyTimeDelta } from '../values/dates/timedelta.ts';
import { dumpJson, tryParseJson } from '../values/json.ts';
import { fromPlain } from '../values/plain.ts';
import { str } from '../values/repr.ts';
import { rstrip } from '../values/strings.ts';
import { bytesToText, textToBytes } from '../values/text.ts';
import { type Dict, isDict, type Value } from '../values/value.ts';
import type { TaskContext } from './module.ts';
import { expandPath } from './options/expand-path.ts';

/** Runs "$@" for at most $limit seconds, in a process group of its own, and then writes how it ended. */
const SUPERVISE = sh`
  trap '' HUP; job=$1 limit=$2 detach=$3; shift 3
  start=$(date +%s)
  $detach "$@" <"$job.in" >"$job.out" 2>"$job.err" & command=$!
  { trap 'kill $!; exit 1' TERM; sleep "$limit" & wait $!; trap '' TERM; kill -KILL -$command || kill -KILL $command; exit 0; } & timer=$!
  wait $command; rc=$?
  kill $timer; wait $timer && rc=late
  rm -f "$job.in"; echo "$rc $start $(date +%s)" >"$job.tmp" && mv -f "$job.tmp" "$job.rc"`;

const MISSING_RC = 127;

const LAUNCH = sh`
  job=$1 limit=$2; shift 2
  command -v -- "$1" >/dev/null || exit ${MISSING_RC}
  (umask 077; cat >"$job.in" && : >"$job.out" && : >"$job.err") || exit
  detach=$(command -v setsid)
  $detach /bin/sh -c ${SUPERVISE.text} sh "$job" "$limit" "$detach" "$@" </dev/null >/dev/null 2>&1 &`;

/**
 * The files of an `async` task on its host, which outlive the connection and the controller. The results file holds a
 * JSON result. A detached command has only its command line there, and its output and ending in files beside it.
 */
export class AsyncJob {
  private constructor(
    private readonly host: Host,
    private readonly folder: string,
    readonly id: string,
  ) {}

  static async open({ host, templar, controller }: TaskContext, id: string): Promise<AsyncJob> {
    const folder = (await templar.settle(() => templar.variable('ansible_async_dir'))) ?? controller.settings.asyncDir;
    return new AsyncJob(host, await expandPath(host, str(folder)), id);
  }

  get file(): string {
    return `${this.folder}/${this.id}`;
  }

  /** What every result about the job starts from. */
  describe(finished: boolean): Dict {
    return fromPlain({ ansible_job_id: this.id, results_file: this.file, started: true, finished });
  }

  async record(result: Dict): Promise<void> {
    const temporary = `${this.file}.new`;
    const write = sh`umask 077; mkdir -p -- ${this.folder} && cat >${temporary} && mv -f -- ${temporary} ${this.file}`;
    await this.host.apply([write.withInput(textToBytes(dumpJson(result)))]);
  }

  /**
   * `cmd` is the command as the result will show it, and `strip` takes line breaks off the end of its output.
   * Gives a reply only if the command could not be started.
   */
  async detach(
    command: Command,
    { cmd, limit, strip }: { cmd: Value; limit: number; strip: boolean },
  ): Promise<Reply | undefined> {
    await this.record(fromPlain({ finished: false, cmd, limit, strip }));
    const launch = {
      ...command,
      live: false,
      argv: ['/bin/sh', '-c', LAUNCH.text, 'sh', this.file, String(limit), ...command.argv],
    };
    const reply = await this.host.run(launch);
    if (reply.unstarted || reply.rc === MISSING_RC) return { ...reply, unstarted: reply.unstarted ?? 'missing' };
    if (reply.rc !== 0) throw new StepFailed(launch, reply);
    return undefined;
  }

  /** Undefined when the host has no such job. */
  async status(): Promise<Dict | undefined> {
    const read = (ending: string) => this.host.probe(sh`[ ! -e ${`${this.file}.rc`} ] || cat -- ${this.file + ending}`);
    // The ending is written last and read first, so the output that follows it is whole.
    const [record, ...parts] = await Promise.all([
      this.host.probe(sh`cat -- ${this.file}`),
      read('.rc'),
      read('.out'),
      read('.err'),
    ]);
    const recorded = record.rc === 0 ? tryParseJson(bytesToText(record.stdout)) : undefined;
    if (!isDict(recorded)) return undefined;
    const [ending = '', stdout = '', stderr = ''] = parts.map((part) =>
      rstrip(bytesToText(part.stdout), recorded.get('strip') ? '\r\n' : ''),
    );
    const result = ending
      ? commandResult(recorded, ending, stdout, stderr)
      : recorded.get('finished') === false
        ? undefined
        : recorded;
    return new Map([['stdout', ''], ['stderr', ''], ...(result ?? []), ...this.describe(result !== undefined)]);
  }

  async erase(): Promise<void> {
    await this.host.apply([sh`rm -f -- ${['', '.in', '.out', '.err', '.rc'].map((ending) => this.file + ending)}`]);
  }
}

export const tooSlow = (limit: Value): string =>
  `async task did not complete within the requested time - ${str(limit)}s`;

function commandResult(record: Dict, ending: string, stdout: string, stderr: string): Dict {
  const [rc = Number.NaN, start = 0, end = 0] = ending.split(' ').map(Number);
  if (Number.isNaN(rc)) return fromPlain({ failed: true, msg: tooSlow(record.get('limit') ?? null), stdout, stderr });
  return fromPlain({
    changed: true,
    failed: rc !== 0,
    msg: rc === 0 ? '' : 'non-zero return code',
    cmd: record.get('cmd'),
    rc,
    stdout,
    stderr,
    start: str(PyDateTime.fromEpoch(start)),
    end: str(PyDateTime.fromEpoch(end)),
    delta: str(PyTimeDelta.ofSeconds(end - start)),
  });
}
