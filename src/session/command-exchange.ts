import { bytesWord, exportsOf, refuseNul } from './encoding.ts';
import { Exchange, Output, type Wire, type Work } from './exchange.ts';
import type { Command } from './host.ts';
import { Reply, type Unstarted } from './reply.ts';
import { quote, Script } from './script.ts';

export type OutputHandler = (stream: 'stdout' | 'stderr', chunk: Buffer) => void;

interface CommandHooks {
  readonly onOutput?: OutputHandler;
  /** Called if, after the command, a configuration file is newer than the session. Looking costs a millisecond. */
  readonly onConfigurationChange?: () => void;
}

/** As in Ansible, a command is over once it has exited and whatever holds its pipes has been silent this long. */
const LINGER_MS = 1000;
/** A command that is no longer needed gets this long to end by itself, since a killed one costs a round trip more. */
const STOP_GRACE_MS = 100;

/** Enters the command's folder, exports its variables and makes it the arguments. It calls `_f_refuse` if it cannot. */
export function commandSetUp({ argv, cwd, env = {}, joinsErrors }: Command, exports = ''): Script {
  const folder = cwd && quote(cwd.startsWith('/') ? cwd : `./${cwd}`);
  const enter = folder ? `cd -P ${folder} 2>/dev/null || _f_refuse cwd 126;` : '';
  const variables = exports + exportsOf(Object.entries(env));
  return new Script(
    refuseNul(`${joinsErrors ? 'exec 2>&1;' : ''}${enter}${variables}set -- ${argv.map(quote).join(' ')}`),
  );
}

function requestFor(command: Command, exports: string): string {
  return `_f_run_command ${quote(commandSetUp(command, exports).text)}${command.stdin ? ` ${bytesWord(command.stdin)}` : ''}`;
}

function whyUnstarted(reason: Unstarted, { argv, cwd }: Command): string {
  if (reason === 'cwd') return `cannot change to the directory ${cwd}`;
  return `${argv[0]}: ${reason === 'denied' ? 'permission denied' : 'command not found'}`;
}

/** `said` is the word that `_f_refuse` was given. */
export function unstartedReply(said: string, command: Command): Reply {
  const unstarted = said === 'cwd' || said === 'denied' ? said : 'missing';
  const stderr = Buffer.from(whyUnstarted(unstarted, command));
  return new Reply(unstarted === 'missing' ? 127 : 126, Buffer.alloc(0), stderr, unstarted);
}

/** The program is there, but setsid says that it could not run it: the interpreter in its #! line is at fault. */
function interpreterFault(reply: Reply, { argv: [program] }: Command): Unstarted | undefined {
  if ((reply.rc !== 126 && reply.rc !== 127) || reply.stdoutBytes.length > 0) return undefined;
  const [, said] = /^setsid:(.*)\n$/.exec(reply.stderr) ?? [];
  if (!said?.replaceAll("'", '').includes(` ${program}: `)) return undefined;
  return reply.rc === 126 ? 'denied' : 'missing';
}

/** A supervised command. The orders that it writes are read by `_f_watch` on the host. */
export class CommandExchange extends Exchange<Reply> {
  readonly request: string;
  readonly exclusive = true;
  override readonly work: Work;
  override mayBeRepeated = true;
  readonly #stdout = new Output();
  readonly #stderr = new Output();
  #rc = 255;
  #unstarted?: string;
  #wire?: Wire;
  #inHexErrors = false;
  #errorRelayEnded = false;
  #outputEnded = false;
  #linger?: NodeJS.Timeout;
  #echo?: 'quiet' | 'disturbed';
  #hasExited = false;
  #errorsSoFar = '';
  #stopping?: NodeJS.Timeout;

  constructor(
    private readonly command: Command,
    exports: string,
    private readonly hooks: CommandHooks,
  ) {
    super();
    this.work = { stop: () => void this.#wire?.stdin.write('#abort\n'), line: command.argv.join(' ') };
    this.request = `_f_checks_configuration=${hooks.onConfigurationChange ? 1 : ''}; ${requestFor(command, exports)}`;
    this.errorListener = {
      data: (chunk) => {
        this.#receive('stderr', chunk);
        this.#considerStopping(chunk);
      },
      marker: () => {
        this.errorListener = undefined;
        if (this.#wire) this.#dismissWatcher(this.#wire);
      },
    };
  }

  override dispatched(wire: Wire): void {
    this.#wire = wire;
  }

  data(chunk: Buffer): void {
    if (this.#inHexErrors) this.#stderr.add(chunk);
    else this.#receive('stdout', chunk);
  }

  #receive(stream: 'stdout' | 'stderr', chunk: Buffer): void {
    (stream === 'stdout' ? this.#stdout : this.#stderr).add(chunk);
    this.hooks.onOutput?.(stream, chunk);
    this.#linger?.refresh();
    if (this.#echo) this.#echo = 'disturbed';
  }

  #considerStopping(chunk: Buffer): void {
    const { stopWhen } = this.command;
    if (!stopWhen || this.#stopping || this.#hasExited) return;
    this.#errorsSoFar += chunk.toString('latin1');
    if (stopWhen(this.#errorsSoFar))
      this.#stopping = setTimeout(() => this.#wire?.stdin.write('stop\n'), STOP_GRACE_MS);
  }

  marker(kind: string, value: string, wire: Wire): void {
    if (kind === 'U') this.#unstarted = value;
    else if (kind === 'X') this.#exited(Number(value), wire);
    else if (kind === 'C') this.hooks.onConfigurationChange?.();
    else if (kind === 'F') this.#errorRelayEnded = true;
    else if (kind === 'Q') this.#echoed(wire);
    else if (kind === 'W') this.#complete(value ? 128 - this.#rc : this.#rc, wire);
    else if (kind === 'S') {
      this.#inHexErrors = true;
      clearTimeout(this.#linger);
    } else if (kind === 'E') {
      this.#outputEnded = true;
      if (wire.terminal) this.errorListener = undefined;
      this.#dismissWatcher(wire);
    }
  }

  #exited(status: number, wire: Wire): void {
    this.#hasExited = true;
    clearTimeout(this.#stopping);
    // ksh93 reports death by a signal as 256 plus its number.
    this.#rc = status > 256 ? 256 - status : status;
    clearTimeout(this.#linger);
    // Silence here may only be a slow network. An echo through the same stream shows that nothing is on its way.
    this.#linger = setTimeout(() => {
      if (this.#echo || this.#outputEnded || this.#inHexErrors) return;
      this.#echo = 'quiet';
      wire.stdin.write('echo\n');
    }, LINGER_MS);
  }

  #echoed(wire: Wire): void {
    const quiet = this.#echo === 'quiet';
    this.#echo = undefined;
    if (this.#outputEnded) this.#dismissWatcher(wire);
    else if (!quiet) this.#linger?.refresh();
    else if (!this.#inHexErrors) wire.stdin.write(this.#errorRelayEnded ? 'drop-output\n' : 'drop-both\n');
  }

  #dismissWatcher(wire: Wire): void {
    if (!this.#outputEnded || this.errorListener || this.#echo) return;
    const maybeSignal = this.#rc > 128;
    wire.stdin.write(maybeSignal ? 'explain\n' : '\n');
    if (!maybeSignal) this.#complete(this.#rc, wire);
  }

  #complete(rc: number, wire: Wire): void {
    clearTimeout(this.#linger);
    const stdout = this.#stdout.take();
    let stderr = this.#stderr.take();
    if (this.#inHexErrors) {
      stderr = Buffer.from(stderr.toString('latin1').replace(/\s/g, ''), 'hex');
      if (stderr.length > 0) this.hooks.onOutput?.('stderr', stderr);
    }
    const reply = new Reply(rc, stdout, stderr);
    const unstarted = this.#unstarted ?? interpreterFault(reply, this.command);
    this.resolve(unstarted === undefined ? reply : unstartedReply(unstarted, this.command));
    wire.finish();
  }

  override fail(error: unknown): void {
    clearTimeout(this.#stopping);
    clearTimeout(this.#linger);
    this.#stdout.take();
    this.#stderr.take();
    super.fail(error);
  }
}
