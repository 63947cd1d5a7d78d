import { unlessAborted } from '../../helpers/concurrency.ts';
import { WorkerPool } from '../../pacing/worker-pool.ts';
import { bytesToText, textToBytes } from '../../text/bytes.ts';
import { type Channel, ChannelRefused, type Connection } from '../channel.ts';
import { Unreachable } from '../host.ts';
import { Reply } from '../reply.ts';
import { LONG_IDLE_MS } from '../session.ts';
import { within } from '../within.ts';
import { withoutClixml } from './clixml.ts';
import { type Logon, logOn, logonKey } from './logon.ts';
import { type Answer, type Environment, PowerShellProcess, type PowerShellRequest } from './process.ts';
import { NOTHING } from './source.ts';

/** For hosts that delegate to one. With as many at rest, that is within sshd's ten sessions. */
const MOST_AT_ONCE = 4;
const ANSWER_MS = 10_000;
/** For a become user's profile to be unloaded. */
const LOGOFF_MS = 12_000;

export interface Caller {
  /** The command line that starts a PowerShell. */
  readonly startLine: string;
  readonly logon?: Logon;
  readonly environment: Environment;
  readonly signal: AbortSignal;
}

/** One connection, with the PowerShells that rest on it and whose they are. */
class Opened {
  readonly idle = new Map<PowerShellProcess, string>();
  readonly unwanted = new AbortController();
  readonly connection: Promise<Connection>;
  users = 0;
  lastUsed = Date.now();

  constructor(connect: (signal: AbortSignal) => Promise<Connection>) {
    this.connection = connect(this.unwanted.signal);
  }

  async channel(line: string, signal: AbortSignal, isAwaited?: () => boolean): Promise<Channel> {
    const opening = this.connection.then((connection) => connection.open(line, { terminal: false, isAwaited }));
    return unlessAborted(opening, signal).catch((error) => {
      opening.then(
        (channel) => channel.destroy(),
        () => {},
      );
      throw error instanceof ChannelRefused
        ? new Unreachable({ code: 'channel-refused', summary: error.message })
        : error;
    });
  }

  /** Without a PowerShell to ask, it is quicker to connect again. */
  async answers(): Promise<boolean> {
    const [[process, whose] = []] = this.idle;
    if (!process || whose === undefined) return false;
    this.idle.delete(process);
    const asking = process.send({ code: NOTHING }).catch(() => undefined);
    const status = (await within(ANSWER_MS, asking)) && (await asking)?.status;
    if (status === 'ok') this.idle.set(process, whose);
    else process.destroy();
    return status === 'ok' || status === 'spent';
  }

  async close({ expires }: { expires: boolean }): Promise<void> {
    for (const process of this.idle.keys()) process.destroy();
    this.idle.clear();
    const connected = await Promise.race([this.connection, undefined]).catch(() => undefined);
    if (!connected) this.unwanted.abort();
    const connection = await this.connection.catch(() => undefined);
    if (expires) await connection?.expire?.();
    await connection?.close();
  }
}

/** The connection to one Windows host and the PowerShells on it. It connects when first used, and again after a loss. */
export class WindowsLink {
  #opened?: Opened;
  #checking?: Promise<void>;
  readonly #places = new WorkerPool(MOST_AT_ONCE);

  constructor(
    private readonly connect: (signal: AbortSignal) => Promise<Connection>,
    private readonly onRoundTrip: () => void,
  ) {}

  call(request: PowerShellRequest, caller: Caller): Promise<Answer> {
    return this.#use(caller.signal, async (opened) => {
      await this.#logOthersOff(opened, logonKey(caller.logon));
      const used = request.isAlone ? undefined : await this.#takeIdle(opened, request, caller);
      const answer = used && (await this.#ask(opened, used, request, caller));
      if (answer && answer.status !== 'spent') return answer;
      return this.#ask(opened, await this.#start(opened, request, caller), request, caller);
    });
  }

  /** Runs a command line by itself, without fettle's PowerShell. */
  run(line: string, signal: AbortSignal, stdin?: Uint8Array): Promise<Reply> {
    return this.#use(signal, async (opened) => {
      await this.#logOthersOff(opened, logonKey());
      const channel = await opened.channel(line, signal);
      this.onRoundTrip();
      const output = [channel.stdout, channel.stderr].map((stream) => {
        const chunks: Buffer[] = [];
        stream.on('data', (chunk: Buffer) => chunks.push(chunk));
        return chunks;
      });
      channel.stdin.end(stdin);
      const loss = await unlessAborted(channel.closed, signal).finally(() => channel.destroy());
      if (loss) throw loss;
      if (channel.exitCode === undefined)
        throw new Unreachable({ code: 'session-lost', summary: 'the command on the host ended without an exit code' });
      const [stdout = [], stderr = []] = output;
      const errors = textToBytes(withoutClixml(bytesToText(Buffer.concat(stderr))));
      return new Reply(channel.exitCode, Buffer.concat(stdout), errors);
    });
  }

  /** The next use logs in afresh. The connection is closed once no other host's task is using it. */
  async disconnect(): Promise<void> {
    const opened = this.#forget();
    if (opened?.users === 0) await opened.close({ expires: true });
  }

  async close(): Promise<void> {
    await this.#forget()?.close({ expires: false });
  }

  #forget(): Opened | undefined {
    const opened = this.#opened;
    this.#opened = undefined;
    return opened;
  }

  #open(): Opened {
    const opened = new Opened(this.connect);
    const drop = () => void (this.#opened === opened && this.disconnect().catch(() => {}));
    opened.connection.then(({ lost }) => void lost?.then(drop), drop);
    return opened;
  }

  async #use<T>(signal: AbortSignal, work: (opened: Opened) => Promise<T>): Promise<T> {
    let result: T | undefined;
    const job = async () => {
      signal.throwIfAborted();
      await this.#dropIfDead();
      this.#opened ??= this.#open();
      const opened = this.#opened;
      opened.users++;
      try {
        result = await work(opened);
      } finally {
        opened.lastUsed = Date.now();
        if (--opened.users === 0 && this.#opened !== opened) await opened.close({ expires: true }).catch(() => {});
      }
    };
    await unlessAborted(this.#places.each([undefined], job), signal);
    return result as T;
  }

  /** The host may have restarted unnoticed, and a request that is lost cannot be sent again. */
  #dropIfDead(): Promise<void> | undefined {
    const opened = this.#opened;
    if (opened?.users === 0 && Date.now() - opened.lastUsed > LONG_IDLE_MS) {
      opened.lastUsed = Date.now();
      this.#checking = opened
        .answers()
        .then((isAlive) => (isAlive || this.#opened !== opened ? undefined : this.disconnect()))
        .catch(() => {});
    }
    return this.#checking;
  }

  /** A become user's PowerShell would keep its old groups, and keep its profile from being removed. */
  async #logOthersOff({ idle }: Opened, key: string): Promise<void> {
    const others = [...idle].filter(([, whose]) => whose !== key && whose !== logonKey());
    await Promise.all(others.map(([process]) => idle.delete(process) && process.end(LOGOFF_MS)));
  }

  async #takeIdle({ idle }: Opened, { defines }: PowerShellRequest, { logon }: Caller) {
    for (const [process, whose] of idle) {
      if (whose !== logonKey(logon)) continue;
      idle.delete(process);
      if (!process.hasEnded && (!defines || process.types.add(defines))) return process;
      await process.end();
    }
    return undefined;
  }

  async #start(opened: Opened, { defines }: PowerShellRequest, { startLine, logon, signal }: Caller) {
    let process: PowerShellProcess | undefined;
    process = new PowerShellProcess(
      await opened.channel(startLine, signal, () => !process || !opened.idle.has(process)),
    );
    try {
      if (logon) await unlessAborted(logOn(process, logon), signal);
    } catch (error) {
      process.destroy();
      throw error;
    }
    if (defines) process.types.add(defines);
    return process;
  }

  async #ask(opened: Opened, process: PowerShellProcess, request: PowerShellRequest, caller: Caller): Promise<Answer> {
    this.onRoundTrip();
    const answer = await unlessAborted(process.send(request, caller.environment), caller.signal).catch((error) => {
      process.destroy();
      throw error;
    });
    const isKept = !request.isAlone && (answer.status === 'ok' || answer.status === 'failed');
    if (isKept && opened.idle.size < MOST_AT_ONCE) opened.idle.set(process, logonKey(caller.logon));
    else await process.end(caller.logon && LOGOFF_MS);
    return answer;
  }
}
