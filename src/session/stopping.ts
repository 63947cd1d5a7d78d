// Whether what a session runs may be stopped. It goes by the host's processes and not by the task's module, since
// `command: apt-get upgrade` and a script that restarts a service can do as much harm half-way as the modules can.
import { posix } from 'node:path';
import type { Errand } from './host.ts';
import type { Reply } from './reply.ts';
import { type Script, sh, taskFunction } from './script.ts';
import type { Session } from './session.ts';
import { within } from './within.ts';

export interface StopRequest {
  /** It is Ctrl-C or SIGTERM, which spare more than a time limit does. */
  readonly isInterrupt: boolean;
  /** As in an Errand. */
  readonly delicate?: string;
  /** As in Work. */
  readonly line?: string;
  /** Gets a name such as "dpkg (process 812)", which holds none of the task's arguments. */
  readonly onLeftRunning?: (what: string) => void;
}

interface HostProcess {
  readonly pid: number;
  readonly parent: number;
  readonly line: string;
}

/** These write to the package database. Not even a time limit stops them. */
const UNPACKS = /^(dpkg|rpm|dnf[\d-]*|microdnf|tdnf|yum|zypper|apk|pacman|pkg|pkg_add|emerge)$/;
const TRANSACTS =
  /^(apt|apt-get|aptitude|unattended-upgrades?|snap|flatpak|brew|pip[\d.]*|service|invoke-rc\.d|rc-service)$/;
const RESTARTS = /\b(restart|force-reload)\b|\bstop\b.*\bstart\b|\bifdown\b.*\bifup\b|\s-m pip\b/s;
const INTERPRETER = /^(\w*sh|python[\d.]*|platform-python|perl|ruby)$/;

const LISTING_MS = 2500;
/** A program that was told to stop gets this long to say that it has. */
const ANSWER_MS = 3000;

/** Ends the process group of a session. */
export const killGroupOf = (pid: number) => sh`${taskFunction('kill_group_of')} ${pid}`;

/** Names what, below the shell `pid`, must be left to finish. `aside` runs a script in another session. */
export async function delicateWork(
  pid: number,
  aside: (script: Script) => Promise<Reply>,
  { isInterrupt, delicate, line = '' }: StopRequest,
): Promise<string | undefined> {
  if (isInterrupt && delicate) return delicate;
  let processes: HostProcess[] = [];
  const listing = aside(sh`${taskFunction('list_processes')}`).then(({ stdout }) => {
    processes = parseProcesses(stdout);
  });
  await within(LISTING_MS, listing);
  if (processes.length === 0) return isInterrupt ? 'the task, whose processes could not be listed,' : undefined;
  const below = descendantsOf(pid, processes);
  const found =
    below.find((process) => UNPACKS.test(programOf(process))) ??
    (isInterrupt ? below.find((process) => TRANSACTS.test(programOf(process))) : undefined);
  if (found) return `${programOf(found)} (process ${found.pid})`;
  if (!isInterrupt) return undefined;
  const restart = below.find((process) => RESTARTS.test(process.line));
  if (!restart && RESTARTS.test(line)) return 'a restart or installation';
  return restart ? `a restart or installation (process ${restart.pid})` : undefined;
}

function parseProcesses(listing: string): HostProcess[] {
  const rows = listing.matchAll(/^ *(\d+) +(\d+) (.*)$/gm);
  return Array.from(rows, ([, pid, parent, line = '']) => ({ pid: Number(pid), parent: Number(parent), line }));
}

/** Without the shell's own subshells, which have its command line. */
function descendantsOf(pid: number, processes: readonly HostProcess[]): HostProcess[] {
  const family = new Set(processes.filter((process) => process.pid === pid));
  const [shell] = family;
  for (const member of family) for (const process of processes) if (process.parent === member.pid) family.add(process);
  return [...family].filter(({ line }) => line !== shell?.line);
}

/** For a script, that is the script and not its interpreter. */
function programOf({ line }: HostProcess): string {
  const [program = '', ...rest] = line.trim().split(' ');
  const script = rest.find((word) => !word.startsWith('-'));
  const isScript = INTERPRETER.test(posix.basename(program)) && script?.startsWith('/') && !rest.includes('-c');
  return posix.basename(script && isScript ? script : program);
}

/** Runs an errand of the program in `session`, and stops it when the signal is aborted, if that is safe. */
export async function runErrand<Result>(
  errand: Errand<Result>,
  session: Session,
  signal: AbortSignal,
  stopRequest: () => StopRequest,
): Promise<Result> {
  signal.throwIfAborted();
  const running = errand.start();
  let onAbort = () => {};
  const aborted = new Promise<void>((resolve) => {
    onAbort = resolve;
  });
  signal.addEventListener('abort', onAbort);
  await Promise.race([running, aborted]).finally(() => signal.removeEventListener('abort', onAbort));
  if (!signal.aborted) return running;
  if (await session.mayStop({ ...stopRequest(), delicate: errand.delicate })) {
    errand.stop();
    await within(ANSWER_MS, running);
  }
  throw signal.reason;
}
