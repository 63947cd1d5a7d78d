// Turns steps into a job that the host carries out alone: see shell/job.sh.
import { Readable } from 'node:stream';
import { dumpJson } from '../formats/json/index.ts';
import { textToBytes } from '../text/bytes.ts';
import { fromPlain, type PlainObject } from '../values/plain.ts';
import { commandSetUp } from './command-exchange.ts';
import type { Command, Forecast, Step } from './host.ts';
import { shellFile } from './library.ts';
import { type Input, joinScripts, Script, sh, TASK_ENVIRONMENT } from './script.ts';

export interface JobOrder {
  readonly steps: readonly Step[];
  readonly forecast: Forecast;
  /** The results file, and what it holds until the job is over. */
  readonly file: string;
  readonly unfinished: string;
  /** Lasts as long as the task. `dir` is this order's folder within it. */
  readonly folder: string;
  readonly dir: string;
  readonly limitSeconds: number;
  readonly lateMessage: string;
  /** The controller will read the steps' replies, and remove the folder. */
  readonly isPolled: boolean;
  /** It may cut the link. */
  readonly needsPause: boolean;
}

export const PAUSE_SECONDS = 0.3;
export const KILLED_MESSAGE = 'the async job was killed on the host';

/** JSON's escapes, as a program for sed. A backslash is not doubled, so that `\n` at the end is always a line break. */
const ESCAPES = ['\\', '"', ...Array.from({ length: 31 }, (_, index) => String.fromCharCode(index + 1))]
  .filter((sign) => sign !== '\n')
  .map((sign) => {
    const escaped = sign === '\r' ? 'r' : `u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`;
    return `s/${sign === '\\' ? '\\\\' : sign}/\\\\${escaped}/g`;
  })
  .join(';');

/**
 * Only `setsid -f` starts it without a `&`, which would leave SIGINT ignored. Without setsid, job control gives it a
 * process group; FreeBSD's sh has that only in a shell that is no subshell.
 */
const DETACH = sh`
  if setsid -f true 2>/dev/null; then detach() { setsid -f "$@"; }
  elif command -v setsid >/dev/null; then detach() { setsid "$@" & }
  else detach() { /bin/sh -c 'set -m; nohup "$@" &' sh "$@"; }
  fi`;

/** Prints nothing, or why the first command cannot start. Cut short, it leaves nothing behind and starts nothing. */
export function launchScript(order: JobOrder): Script {
  const { file, dir, steps, unfinished } = order;
  const parcel = new Parcel();
  const program = parcel.add(textToBytes(programOf(order, parcel)));
  const [first] = steps;
  return sh`
    ${first && !(first instanceof Script) ? sh`unstarted=$(${whyUnstarted(first)}) || { echo "$unstarted"; exit 0; }` : sh``}
    trap ${sh`rm -rf ${dir}`.text} EXIT
    (umask 077; mkdir -p -- ${dir} && cat >${dir}/input && tail -c ${program.size} ${dir}/input >${dir}/job &&
      printf %s ${unfinished} >${file}.new && mv -f -- ${file}.new ${file}) || exit
    ${DETACH}
    trap - EXIT HUP PIPE
    for role in watch work; do
      detach /bin/sh ${dir}/job $role "$_f_task_path" "$_f_task_locale" </dev/null >/dev/null 2>&1
    done`.withInput(parcel.input());
}

function whyUnstarted(command: Command): Script {
  return sh`_f_refuse() { echo "$1"; exit 1; }; ${TASK_ENVIRONMENT}; ${commandSetUp(command)}; _f_check_program "$1"`;
}

const definition = (name: string, body: Script) => new Script(`${name}() {\n${body}\n}`);

function programOf(order: JobOrder, parcel: Parcel): string {
  const { steps, forecast, lateMessage } = order;
  const { result, failure, output = '', successCodes = [0], changedIf, unchangedIf } = forecast;
  const printing = (name: string, text: string) => {
    const { offset, size } = parcel.add(textToBytes(text));
    return definition(name, sh`job_slice ${offset} ${size}`);
  };
  const opening = (name: string, fields: PlainObject) => printing(name, dumpJson(fromPlain(fields)).slice(0, -1));
  const failing = (name: string, msg: string) => printing(name, dumpJson(fromPlain({ failed: true, msg })));
  const calls = steps.map((step) => {
    const { offset, size } = parcel.add((step instanceof Script ? step.input : step.stdin) ?? new Uint8Array());
    return sh`job_step ${codeOf(step).text} ${offset} ${size}`;
  });
  const functions = new Set(steps.flatMap((step) => (step instanceof Script ? step.functions : [])));
  const changed = changedIf ? sh`grep -qE ${changedIf}` : unchangedIf ? sh`! grep -qE ${unchangedIf}` : sh`:`;
  const parts = [
    new Script(shellFile('korn') + shellFile('job')),
    ...Array.from(functions, ({ name, body }) => definition(name, body)),
    jobVariables(order.folder, order.limitSeconds),
    sh`job_file=${order.file} job_dir=${order.dir} job_limit=${order.limitSeconds} _f_task_path=$2 _f_task_locale=$3`,
    sh`job_is_polled=${order.isPolled ? 'y' : ''} job_pause=${order.needsPause ? PAUSE_SECONDS : ''}`,
    sh`job_output=${output} job_success_codes=${output === 'result' ? '' : successCodes.join(' ')}`,
    sh`job_has_message=${failure?.msg === undefined ? '' : 'y'} job_escapes=${ESCAPES}`,
    sh`job_trim=${forecast.stripsOutput ? 's/\\(\\\\[rn]\\)*$//' : 's/^//'}`,
    opening('job_opens_success', { changed: true, ...result }),
    opening('job_opens_unchanged', { ...result, changed: false }),
    opening('job_opens_failure', { changed: false, ...failure, failed: true }),
    failing('job_says_late', lateMessage),
    failing('job_says_killed', KILLED_MESSAGE),
    sh`job_has_changed() { ${changed}; }`,
    sh`job_steps() { ${joinScripts(calls, ' && ')}; }`,
    sh`"job_$1"`,
  ];
  // One braced group is read whole, so the file may be removed while it runs.
  return `{ ${joinScripts(parts)}\n}\n`;
}

/** For `awaitEndOfTask`. */
export const jobVariables = (folder: string, seconds: number): Script =>
  sh`_f_job_folder=${folder} _f_job_seconds=${seconds};`;

function codeOf(step: Step): Script {
  if (step instanceof Script) return sh`trap 'exit 143' TERM; ${step}`;
  return sh`_f_refuse() { exit "$2"; }; ${TASK_ENVIRONMENT}; ${commandSetUp(step)}; exec "$@"`;
}

/** Several inputs as one, so that a job is sent whole or not at all. */
class Parcel {
  readonly #parts: Input[] = [];
  #size = 0;

  add(part: Input): { offset: number; size: number } {
    const place = { offset: this.#size, size: part instanceof Uint8Array ? part.length : part.size };
    this.#parts.push(part);
    this.#size += place.size;
    return place;
  }

  input(): Input {
    const parts = this.#parts;
    async function* chunks() {
      for (const part of parts) yield* part instanceof Uint8Array ? [part] : part.open();
    }
    return { size: this.#size, open: () => Readable.from(chunks()) };
  }
}
