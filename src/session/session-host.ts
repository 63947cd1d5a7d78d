import { StringDecoder } from 'node:string_decoder';
import { bytesToText } from '../values/text.ts';
import { CommandExchange, type OutputHandler } from './command-exchange.ts';
import { exportsOf } from './encoding.ts';
import { NotRun } from './exchange.ts';
import {
  type Command,
  type Errand,
  type Forecast,
  type Host,
  type Platform,
  type Program,
  type ReadOnlyHost,
  type Reply,
  type Step,
  StepFailed,
  type System,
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
import { runErrand, type StopRequest } from './stopping.ts';
import { type Visit, Visits } from './visit.ts';

export interface Route {
  readonly link: Link;
  readonly login: Login;
}

export interface Visiting extends Route {
  readonly visit: Visit;
}

/** Carries out an async task's steps, in place of its session. */
export interface Detacher {
  /** Shell code that comes before each of the task's scripts. */
  readonly setUp: string;
  takes(forecast: Forecast | undefined): boolean;
  /** Gives the replies up to the first failure. It never does if the host has been left to end the task. */
  carryOut(steps: readonly Step[], forecast?: Forecast): Promise<Reply[]>;
}

export interface TaskSetting {
  readonly environment: ReadonlyMap<string, string>;
  readonly signal: AbortSignal;
  /** Its owner ends them when the task is over. */
  readonly visits?: Visits;
  readonly detacher?: Detacher;
  /** Whether the signal stands for Ctrl-C or SIGTERM, and not for a time limit. */
  isInterrupted?(): boolean;
  /** Asked before anything that can change the host. It gives a promise if the task must wait. */
  takeTurn?(): Promise<void> | undefined;
  onLeftRunning?: StopRequest['onLeftRunning'];
  onOutput?(stream: 'stdout' | 'stderr', text: string): void;
  onTransfer?: Progress;
}

/** A session that one task holds while it has requests open, so that requests made together share it. */
interface Lease {
  readonly session: Promise<Session>;
  users: number;
  release(): void;
}

/** A change goes on when the link is lost, although nobody hears what it prints. */
const OUTLIVE_THE_LINK = "trap '' HUP PIPE;";

const sessionsOfPrograms = new WeakMap<Program, Session>();

/** One task's view of a host. */
export class SessionHost implements Host {
  #route?: Promise<Visiting>;
  #lease?: Lease;
  protected readonly task: TaskSetting & { readonly visits: Visits };

  constructor(
    private readonly findRoute: () => Route | Promise<Route>,
    task: TaskSetting,
  ) {
    this.task = { ...task, visits: task.visits ?? new Visits() };
  }

  get environment(): ReadonlyMap<string, string> {
    return this.task.environment;
  }

  until(signal: AbortSignal): Host {
    return new SessionHost(() => this.routed(), { ...this.task, signal: AbortSignal.any([this.task.signal, signal]) });
  }

  async platform(): Promise<Platform> {
    const { link, login, visit } = await this.routed();
    const platform =
      link.account(login).platformFor(visit) ?? (await this.#use((session) => session.greeting)).platform;
    const { environment } = this.task;
    return environment.size === 0 ? platform : { ...platform, env: new Map([...platform.env, ...environment]) };
  }

  async system(): Promise<System> {
    const { link, login } = await this.routed();
    return link.account(login).system ?? this.platform();
  }

  async probe(script: Script): Promise<Reply> {
    const ready = hasSmallStream(script) ? await withInputRead(script) : script;
    return this.#use((session) =>
      session.send(new ScriptExchange(ready, this.#exports(), { onTransfer: this.task.onTransfer })),
    );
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

  async once<T>(compute: (host: ReadOnlyHost) => Promise<T>, { untilChange } = { untilChange: false }): Promise<T> {
    const { link, login, visit } = await this.routed();
    const { computed } = link.account(login);
    const known = computed.get(compute);
    // Another task's attempt may fail for reasons of its own, such as its timeout.
    if (known && !(untilChange && known.since < visit.since))
      return (known.value as Promise<T>).catch(() => compute(this));
    const value = compute(this);
    computed.set(compute, { value, since: visit.since });
    value.catch(() => computed.delete(compute));
    return value;
  }

  async awaitTurn(): Promise<void> {
    const turn = this.task.takeTurn?.();
    // Logging in need not wait.
    if (turn) await Promise.all([turn, this.platform()]);
    (await this.routed()).link.expectRenewal();
  }

  async apply(steps: readonly Step[], forecast?: Forecast): Promise<Reply[]> {
    const { detacher } = this.task;
    if (steps.length > 0 && detacher?.takes(forecast)) {
      const replies = await detacher.carryOut(steps, forecast);
      return steps.slice(0, replies.length).map((step, index) => succeeded(step, replies[index] as Reply));
    }
    await this.awaitTurn();
    this.task.visits.hasApplied = true;
    const replies: Reply[] = [];
    for (const batch of batchesOf(steps)) {
      if (Array.isArray(batch)) replies.push(...(await this.#applyScripts(batch)));
      else replies.push(succeeded(batch, await this.run(batch)));
    }
    return replies;
  }

  async run(command: Command, forecast?: Forecast): Promise<Reply> {
    await this.awaitTurn();
    const { link, login } = await this.routed();
    // The command may be userdel or usermod, which an unprivileged user's idle shell would block or outlive.
    await link.retire(({ key, become }) => key !== login.key && become !== undefined && become.user !== 'root');
    const { visits, detacher } = this.task;
    // Only a command that is watched as it runs can be stopped when it has said enough.
    if (detacher?.takes(forecast) && !command.stopWhen)
      return (await detacher.carryOut([command], forecast))[0] as Reply;
    const hooks = {
      onOutput: command.live ? this.#liveOutput() : undefined,
      onConfigurationChange: visits.doubtsCommands ? () => visits.noteChange() : undefined,
    };
    const exports = command.withoutEnvironment ? '' : this.#exports();
    return this.#use((session) => session.send(new CommandExchange(command, exports, hooks)));
  }

  async spawn(script: Script, environment = this.task.environment): Promise<Program> {
    const { link } = await this.routed();
    const { session, release } = await this.#ownSession();
    try {
      const exchange = new SpawnExchange(script, exportsOf(environment));
      const streams = await session.send(exchange);
      release({ keep: true });
      const program: Program = {
        ...streams,
        ended: session.ended.then(() => exchange.said),
        get hasEnded() {
          return session.hasEnded;
        },
        hold: () => link.hold(session),
        close: () => session.end(),
      };
      sessionsOfPrograms.set(program, session);
      return program;
    } catch (error) {
      release();
      throw error;
    }
  }

  async employ<Result>(program: Program, errand: Errand<Result>): Promise<Result | undefined> {
    const { link, visit } = await this.routed();
    const session = sessionsOfPrograms.get(program);
    if (!session || !link.suits(session, visit)) return undefined;
    const release = program.hold();
    try {
      await this.awaitTurn();
      this.task.visits.hasApplied = true;
      const running = runErrand(errand, session, this.task.signal, () => this.#stopRequest());
      this.task.visits.stopping = running.catch(() => {});
      return await running;
    } finally {
      release();
    }
  }

  async renewSessions(): Promise<void> {
    await (await this.routed()).link.retire(() => true);
  }

  async disconnect(): Promise<void> {
    await (await this.routed()).link.disconnect();
  }

  protected routed(): Promise<Visiting> {
    this.#route ??= (async () => {
      const route = await this.findRoute();
      return { ...route, visit: this.task.visits.to(route.link) };
    })();
    return this.#route;
  }

  #stopRequest(): StopRequest {
    return { isInterrupt: this.task.isInterrupted?.() ?? false, onLeftRunning: this.task.onLeftRunning };
  }

  #exports(): string {
    return (this.task.detacher?.setUp ?? '') + exportsOf(this.task.environment);
  }

  #stepExchange(script: Script, chained: boolean): ScriptExchange {
    return new ScriptExchange(script, OUTLIVE_THE_LINK + this.#exports(), {
      chained,
      onTransfer: this.task.onTransfer,
    });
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
      const steps = scripts.map((script, i) => ({ script, exchange: this.#stepExchange(script, i > 0) }));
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
    const stop = () => {
      this.task.visits.stopping = held?.session.end(signal.reason, this.#stopRequest());
    };
    const session = this.routed().then(async ({ link, login, visit }) => {
      held = { link, session: await link.acquire(login, visit, signal) };
      visit.sessions.add(held.session);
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
