import { StringDecoder } from 'node:string_decoder';
import { CommandExchange, type OutputHandler } from './command-exchange.ts';
import { exportsOf } from './encoding.ts';
import {
  type Command,
  type Errand,
  type Forecast,
  type Host,
  type Platform,
  type Program,
  type ReadOnlyHost,
  type Step,
  StepFailed,
  type System,
} from './host.ts';
import { Leases } from './leases.ts';
import type { Reply } from './reply.ts';
import { Script } from './script.ts';
import { hasSmallStream, isUpload, ScriptExchange, StreamExchange, withInputRead } from './script-exchange.ts';
import type { Session } from './session.ts';
import { SpawnExchange } from './spawn-exchange.ts';
import { runErrand } from './stopping.ts';
import { type FindSource, type HostEffect, stopRequestOf, type TaskSetting, type Visiting } from './task-setting.ts';
import { Visits } from './visit.ts';

/** A change goes on when the link is lost, although nobody hears what it prints. */
const OUTLIVE_THE_LINK = "trap '' HUP PIPE;";

const sessionsOfPrograms = new WeakMap<Program, Session>();

/** One task's view of a host. */
export class SessionHost implements Host {
  #visiting?: Promise<Visiting>;
  readonly #leases: Leases;
  protected readonly task: TaskSetting & { readonly visits: Visits };

  constructor(
    private readonly findSource: FindSource,
    task: TaskSetting,
    leases?: Leases,
  ) {
    this.task = { ...task, visits: task.visits ?? new Visits() };
    this.#leases = leases ?? new Leases(() => this.visiting(), this.task);
  }

  get environment(): ReadonlyMap<string, string> {
    return this.task.environment;
  }

  until(signal: AbortSignal): Host {
    return new SessionHost(() => this.visiting(), {
      ...this.task,
      signal: AbortSignal.any([this.task.signal, signal]),
    });
  }

  /** The same host, whose requests share this one's session and round trips. */
  withEnvironment(environment: TaskSetting['environment']): SessionHost {
    return new SessionHost(() => this.visiting(), { ...this.task, environment }, this.#leases);
  }

  async platform(): Promise<Platform> {
    const { link, login, visit } = await this.visiting();
    const platform =
      link.account(login).platformFor(visit) ?? (await this.#leases.use((session) => session.greeting)).platform;
    return this.withOwnEnvironment(platform);
  }

  async system(): Promise<System> {
    const { link, login } = await this.visiting();
    return link.account(login).system ?? this.platform();
  }

  async probe(script: Script): Promise<Reply> {
    const ready = hasSmallStream(script) ? await withInputRead(script) : script;
    return this.#leases.use((session) =>
      session.send(new ScriptExchange(ready, this.#exports(), { onTransfer: this.task.onTransfer })),
    );
  }

  query(script: Script): Promise<string>;
  query(script: Script, options: { missingRc: number }): Promise<string | null>;
  async query(script: Script, options?: { missingRc: number }): Promise<string | null> {
    const reply = await this.probe(script);
    if (reply.rc === options?.missingRc) return null;
    return succeeded(script, reply).stdout;
  }

  async *stream(script: Script): AsyncGenerator<Buffer> {
    // A session of its own, since the reader may use the host while the stream waits for it.
    const { session, release } = await this.#leases.ownSession();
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
    const { link, login, visit } = await this.visiting();
    const { computed } = link.account(login);
    const known = computed.get(compute);
    // Another task's attempt may fail for reasons of its own, such as its timeout.
    if (known && !(untilChange && known.since < visit.since))
      return (known.value as Promise<T>).catch(() => compute(this));
    const value = compute(this);
    const entry = { value, since: visit.since, isReady: false };
    computed.set(compute, entry);
    const markReady = () => {
      entry.isReady = true;
    };
    value.then(markReady, () => computed.delete(compute));
    return value;
  }

  awaitTurn(): Promise<void> {
    return this.#beforeChange({ kind: 'turn' });
  }

  async apply(steps: readonly Step[], forecast?: Forecast): Promise<Reply[]> {
    const detacher = steps.length > 0 ? this.#detacherFor(forecast) : undefined;
    await this.#beforeChange({ kind: 'steps', steps, detached: detacher !== undefined });
    if (detacher) {
      const replies = await detacher.carryOut(steps, forecast);
      return steps.slice(0, replies.length).map((step, index) => succeeded(step, replies[index] as Reply));
    }
    const replies: Reply[] = [];
    for (const batch of batchesOf(steps)) {
      if (Array.isArray(batch)) replies.push(...(await this.#applyScripts(batch)));
      else replies.push(succeeded(batch, await this.#run(batch)));
    }
    return replies;
  }

  async run(command: Command, forecast?: Forecast): Promise<Reply> {
    // Only a command that is watched as it runs can be stopped when it has said enough.
    const detacher = command.stopWhen ? undefined : this.#detacherFor(forecast);
    await this.#beforeChange({ kind: 'command', command, detached: detacher !== undefined });
    return this.#run(command, detacher && (() => detacher.carryOut([command], forecast)));
  }

  async spawn(script: Script, environment = this.task.environment): Promise<Program> {
    await this.task.beforeEffect?.({ kind: 'program', script });
    const { link } = await this.visiting();
    const { session, release, begun } = await this.#leases.ownSession(async (own) => {
      const exchange = new SpawnExchange(script, exportsOf(environment));
      return { exchange, streams: await own.send(exchange) };
    });
    release({ keep: true });
    const program: Program = {
      ...begun.streams,
      ended: session.ended.then(() => begun.exchange.said),
      get hasEnded() {
        return session.hasEnded;
      },
      hold: () => link.hold(session),
      close: () => session.end(),
    };
    sessionsOfPrograms.set(program, session);
    return program;
  }

  async employ<Result>(program: Program, errand: Errand<Result>): Promise<Result | undefined> {
    // Held during the wait, the program could keep its channel from a task whose turn it is.
    await this.#beforeChange({ kind: 'errand' });
    const { link, visit } = await this.visiting();
    const session = sessionsOfPrograms.get(program);
    if (!session || !link.suits(session, visit)) return undefined;
    const release = link.hold(session, { endsAlone: true });
    try {
      const running = runErrand(errand, session, this.task.signal, () => stopRequestOf(this.task));
      this.task.visits.stopping = running.catch(() => {});
      return await running;
    } finally {
      release();
    }
  }

  async renewSessions(): Promise<void> {
    await this.task.beforeEffect?.({ kind: 'logout' });
    await (await this.visiting()).link.retire(() => true);
  }

  async disconnect(): Promise<void> {
    await this.task.beforeEffect?.({ kind: 'logout' });
    await (await this.visiting()).link.disconnect();
  }

  protected withOwnEnvironment(platform: Platform): Platform {
    const { environment } = this.task;
    return environment.size === 0 ? platform : { ...platform, env: new Map([...platform.env, ...environment]) };
  }

  protected visiting(): Promise<Visiting> {
    this.#visiting ??= (async () => {
      const source = await this.findSource();
      return { ...source, visit: this.task.visits.to(source.link) };
    })();
    return this.#visiting;
  }

  async #beforeChange(effect: HostEffect): Promise<void> {
    const turn = this.task.beforeEffect?.(effect);
    // Logging in need not wait.
    if (turn) await Promise.all([turn, this.platform()]);
    const { link, visit } = await this.visiting();
    if (turn) visit.startedAt = Date.now();
    link.expectRenewal();
  }

  #detacherFor(forecast: Forecast | undefined) {
    const { detacher } = this.task;
    return detacher?.takes(forecast) ? detacher : undefined;
  }

  async #run(command: Command, detach?: () => Promise<Reply[]>): Promise<Reply> {
    const { link, login } = await this.visiting();
    // The command may be userdel or usermod, which an unprivileged user's idle shell would block or outlive.
    await link.retire(({ key, become }) => key !== login.key && become !== undefined && become.user !== 'root');
    if (detach) return (await detach())[0] as Reply;
    const { visits } = this.task;
    const hooks = {
      onOutput: command.live ? this.#liveOutput() : undefined,
      onConfigurationChange: visits.doubtsCommands ? () => visits.noteChange() : undefined,
    };
    const exports = command.withoutEnvironment ? '' : this.#exports();
    return this.#leases.use((session) => session.send(new CommandExchange(command, exports, hooks)));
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
    return this.#leases.use(async (session) => {
      const steps = scripts.map((script, i) => ({ script, exchange: this.#stepExchange(script, i > 0) }));
      const answer = async ({ script, exchange }: (typeof steps)[number]) => ({
        script,
        reply: await session.send(exchange),
      });
      return (await Promise.all(steps.map(answer))).map(({ script, reply }) => succeeded(script, reply));
    });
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
