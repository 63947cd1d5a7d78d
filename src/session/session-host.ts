import { StringDecoder } from 'node:string_decoder';
import { bytesToText } from '../values/text.ts';
import { CommandExchange, type OutputHandler } from './command-exchange.ts';
import { exportsOf } from './encoding.ts';
import { NotRun } from './exchange.ts';
import {
  type Command,
  type Host,
  type Platform,
  type Program,
  type ReadOnlyHost,
  type Reply,
  type Step,
  StepFailed,
} from './host.ts';
import type { Link } from './link.ts';
import type { Login } from './login.ts';
import { Script } from './script.ts';
import {
  hasSmallStream,
  isUpload,
  type Progress,
  ScriptExchange,
  StreamExchange,
  withInputRead,
} from './script-exchange.ts';
import type { Session } from './session.ts';
import { SpawnExchange } from './spawn-exchange.ts';

export interface Route {
  readonly link: Link;
  readonly login: Login;
}

export interface TaskSetting {
  readonly environment: ReadonlyMap<string, string>;
  readonly signal: AbortSignal;
  onOutput?(stream: 'stdout' | 'stderr', text: string): void;
  onTransfer?: Progress;
}

/** A session that one task holds while it has requests open, so that requests made together share it. */
interface Lease {
  readonly session: Promise<Session>;
  users: number;
  release(): void;
}

/** One task's view of a host. */
export class SessionHost implements Host {
  #route?: Promise<Route>;
  #lease?: Lease;

  constructor(
    private readonly findRoute: () => Route | Promise<Route>,
    protected readonly task: TaskSetting,
  ) {}

  get environment(): ReadonlyMap<string, string> {
    return this.task.environment;
  }

  until(signal: AbortSignal): Host {
    return new SessionHost(() => this.routed(), { ...this.task, signal: AbortSignal.any([this.task.signal, signal]) });
  }

  async platform(): Promise<Platform> {
    const { link, login } = await this.routed();
    const platform = link.account(login).platform ?? (await this.#use((session) => session.greeting)).platform;
    const { environment } = this.task;
    return environment.size === 0 ? platform : { ...platform, env: new Map([...platform.env, ...environment]) };
  }

  async probe(script: Script): Promise<Reply> {
    const ready = hasSmallStream(script) ? await withInputRead(script) : script;
    return this.#use((session) => session.send(this.#exchangeFor(ready)));
  }

  query(script: Script): Promise<string>;
  query(script: Script, options: { missingRc: number }): Promise<string | null>;
  async query(script: Script, options?: { missingRc: number }): Promise<string | null> {
    const reply = await this.probe(script);
    if (reply.rc === options?.missingRc) return null;
    return bytesToText(succeeded(script, reply).stdout);
  }

  async *stream(script: Script): AsyncGenerator<Buffer> {
    // A session of its own, since the reader may use the host while the stream waits for it.
    const { session, release } = await this.#ownSession();
    const exchange = new StreamExchange(script, this.#exports());
    let answered = false;
    const settle = () => {
      answered = true;
    };
    session.send(exchange).then(settle, settle);
    try {
      yield* exchange.chunks();
    } finally {
      if (!answered) await session.end();
      release();
    }
  }

  async once<T>(compute: (host: ReadOnlyHost) => Promise<T>): Promise<T> {
    const { link, login } = await this.routed();
    const { computed } = link.account(login);
    const known = computed.get(compute) as Promise<T> | undefined;
    // Another task's attempt may fail for reasons of its own, such as its timeout.
    if (known) return known.catch(() => compute(this));
    const computing = compute(this);
    computed.set(compute, computing);
    computing.catch(() => computed.delete(compute));
    return computing;
  }

  async apply(steps: readonly Step[]): Promise<Reply[]> {
    const replies: Reply[] = [];
    for (const batch of batchesOf(steps)) {
      if (Array.isArray(batch)) replies.push(...(await this.#applyScripts(batch)));
      else replies.push(succeeded(batch, await this.run(batch)));
    }
    return replies;
  }

  async run(command: Command): Promise<Reply> {
    const { link, login } = await this.routed();
    // The command may be userdel or usermod, which an unprivileged user's idle shell would block or outlive.
    await link.retire(({ key, become }) => key !== login.key && become !== undefined && become.user !== 'root');
    const onOutput = command.live ? this.#liveOutput() : undefined;
    const exports = command.withoutEnvironment ? '' : this.#exports();
    return this.#use((session) => session.send(new CommandExchange(command, exports, onOutput)));
  }

  async spawn(script: Script, environment = this.task.environment): Promise<Program> {
    const { link } = await this.routed();
    const { session, release } = await this.#ownSession();
    try {
      const exchange = new SpawnExchange(script, exportsOf(environment));
      const streams = await session.send(exchange);
      release({ keep: true });
      return {
        ...streams,
        ended: session.ended.then(() => exchange.said),
        get hasEnded() {
          return session.hasEnded;
        },
        hold: () => link.hold(session),
        close: () => session.end(),
      };
    } catch (error) {
      release();
      throw error;
    }
  }

  async renewSessions(): Promise<void> {
    await (await this.routed()).link.retire(() => true);
  }

  async disconnect(): Promise<void> {
    await (await this.routed()).link.disconnect();
  }

  protected routed(): Promise<Route> {
    this.#route ??= (async () => this.findRoute())();
    return this.#route;
  }

  #exports(): string {
    return exportsOf(this.task.environment);
  }

  #exchangeFor(script: Script, chained = false): ScriptExchange {
    return new ScriptExchange(script, this.#exports(), { chained, onTransfer: this.task.onTransfer });
  }

  #liveOutput(): OutputHandler | undefined {
    if (!this.task.onOutput) return undefined;
    const decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
    return (stream, chunk) => this.task.onOutput?.(stream, decoders[stream].write(chunk));
  }

  async #applyScripts(batch: readonly Script[]): Promise<Reply[]> {
    const scripts: Script[] = [];
    for (const script of batch) scripts.push(hasSmallStream(script) ? await withInputRead(script) : script);
    return this.#use(async (session) => {
      const steps = scripts.map((script, i) => ({ script, exchange: this.#exchangeFor(script, i > 0) }));
      const answer = async ({ script, exchange }: (typeof steps)[number]) => ({
        script,
        reply: await session.send(exchange),
      });
      return (await Promise.all(steps.map(answer))).map(({ script, reply }) => succeeded(script, reply));
    });
  }

  /** Runs `work` on the task's session, and on another if it turns out that nothing of it ran. */
  async #use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    for (;;) {
      this.task.signal.throwIfAborted();
      this.#lease ??= this.#newLease();
      const lease = this.#lease;
      lease.users++;
      try {
        return await work(await lease.session);
      } catch (error) {
        if (!(error instanceof NotRun)) throw error;
        if (this.#lease === lease) this.#lease = undefined;
      } finally {
        if (--lease.users === 0) {
          if (this.#lease === lease) this.#lease = undefined;
          lease.release();
        }
      }
    }
  }

  /** A session that has started and that no other request shares. */
  async #ownSession(): Promise<{ session: Session; release(options?: { keep: boolean }): void }> {
    for (;;) {
      this.task.signal.throwIfAborted();
      const { session: acquiring, release } = this.#newLease();
      try {
        const session = await acquiring;
        await session.greeting;
        if (!session.hasEnded) return { session, release };
      } catch (error) {
        if (!(error instanceof NotRun)) {
          release();
          throw error;
        }
      }
      release();
    }
  }

  #newLease(): Lease & { release(options?: { keep: boolean }): void } {
    const { signal } = this.task;
    let held: { link: Link; session: Session } | undefined;
    const stop = () => void held?.session.end(signal.reason);
    const session = this.routed().then(async ({ link, login }) => {
      held = { link, session: await link.acquire(login, signal) };
      if (signal.aborted) throw signal.reason;
      signal.addEventListener('abort', stop);
      return held.session;
    });
    const release = ({ keep } = { keep: false }) => {
      signal.removeEventListener('abort', stop);
      if (keep) held?.link.dedicate(held.session);
      else held?.link.release(held.session);
    };
    return { session, users: 0, release };
  }
}

function succeeded(step: Step, reply: Reply): Reply {
  if (reply.rc !== 0) throw new StepFailed(step, reply);
  return reply;
}

/** Scripts travel together up to and including an upload, which needs the channel to itself. */
function batchesOf(steps: readonly Step[]): (Script[] | Command)[] {
  const batches: (Script[] | Command)[] = [];
  let open: Script[] | undefined;
  for (const step of steps) {
    if (step instanceof Script) {
      if (!open) {
        open = [];
        batches.push(open);
      }
      open.push(step);
      if (isUpload(step)) open = undefined;
    } else {
      batches.push(step);
      open = undefined;
    }
  }
  return batches;
}
