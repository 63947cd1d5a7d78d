import { getOrAdd } from '../helpers/memoize.ts';
import { Account } from './account.ts';
import { ChannelRefused, type Connection, EndedAtRest } from './channel.ts';
import { NotRun } from './exchange.ts';
import { Unreachable } from './host.ts';
import { type Login, logIn, NeedsTerminal } from './login.ts';
import type { Reply } from './reply.ts';
import type { Script } from './script.ts';
import { ScriptExchange } from './script-exchange.ts';
import { LONG_IDLE_MS, Session } from './session.ts';
import { Changes, Visit } from './visit.ts';

/** Requests wait this long for a busy session before more are opened, since most are over sooner than one starts. */
const PATIENCE_MS = 15;

/** A connection, or the attempt to make one. */
interface ConnectionAttempt {
  readonly connection: Promise<Connection>;
  readonly unwanted: AbortController;
  established: boolean;
}

interface Waiter {
  readonly login: Login;
  readonly visit: Visit;
  resolve(session: Session): void;
  reject(error: unknown): void;
}

/** The connection to one host and the pool of sessions on it. It connects when first used, and again after a loss. */
export class Link {
  /** Whether a POSIX shell has ever answered. */
  hasShell = false;
  #attempt?: ConnectionAttempt;
  #limit = 1;
  readonly #sessions = new Set<Session>();
  readonly #idle = new Set<Session>();
  readonly #dedicated = new Set<Session>();
  /** One entry for each piece of work that a long-lived program has in hand. */
  readonly #holds = new Set<{ readonly session: Session; readonly endsAlone: boolean }>();
  readonly #retired = new WeakSet<Session>();
  readonly #closing = new Set<Promise<void>>();
  readonly #visits = new Set<Visit>();
  #lastHeard = 0;
  #accounts = new Map<string, Account>();
  #waiters: Waiter[] = [];
  #growth?: NodeJS.Timeout;

  constructor(
    private readonly connect: (signal: AbortSignal) => Promise<Connection>,
    private readonly onRoundTrip: () => void = () => {},
    /** Shared by the links that lead to one machine. */
    private readonly changes = new Changes(),
  ) {}

  get isIdle(): boolean {
    return (
      this.#idle.size + this.#dedicated.size === this.#sessions.size && this.#waiters.length + this.#holds.size === 0
    );
  }

  account({ key }: Login): Account {
    return getOrAdd(this.#accounts, key, () => new Account());
  }

  /** Begins a task's use of the host, and ends the sessions that are too old for it, unless another task needs them. */
  visit(isApartFromLogins: boolean): Visit {
    const visit: Visit = new Visit(this.changes, isApartFromLogins, () => this.#visits.delete(visit));
    for (const session of [...this.#idle, ...this.#dedicated]) {
      if (!this.suits(session, visit) && !this.#isWorking(session) && !this.#isVisited(session)) void session.end();
    }
    this.#visits.add(visit);
    return visit;
  }

  /** Whether the session is as a fresh login would have been when the visit began. */
  suits(session: Session, visit: Visit): boolean {
    const isYoung = session.birth.time >= visit.startedAt - this.account(session.login).longestReuseMs;
    return isYoung && session.birth.changes >= visit.since && !session.hasEnded && !this.#retired.has(session);
  }

  hasIdle({ key }: Login, visit: Visit): boolean {
    return [...this.#idle].some((session) => session.login.key === key && this.suits(session, visit));
  }

  /** A change is under way, after which the next task will want a new session. */
  expectRenewal(): void {
    if (this.#attempt?.established) void this.#attempt.connection.then((connection) => connection.prepare?.());
  }

  /** A session for the caller alone, until it is released. It may still be starting. */
  acquire(login: Login, visit: Visit, signal: AbortSignal): Session | Promise<Session> {
    signal.throwIfAborted();
    return this.#takeIdle(login, visit) ?? this.#openFirst(login, visit) ?? this.#wait(login, visit, signal);
  }

  #wait(login: Login, visit: Visit, signal: AbortSignal): Promise<Session> {
    let giveUp = () => {};
    return new Promise<Session>((resolve, reject) => {
      giveUp = () => {
        this.#waiters = this.#waiters.filter((other) => other !== waiter);
        reject(signal.reason);
      };
      signal.addEventListener('abort', giveUp);
      const waiter = { login, visit, resolve, reject };
      this.#waiters.push(waiter);
      this.#growSoon();
    }).finally(() => signal.removeEventListener('abort', giveUp));
  }

  /** The session now runs a long-lived program, so nobody should wait for it. */
  dedicate(session: Session): void {
    this.#dedicated.add(session);
    // It must not have to make way before the task that started it can give it work.
    setImmediate(this.hold(session, { endsAlone: true }));
    this.#serve();
  }

  /**
   * A dedicated session is not ended by `retire`, by `disconnect` or to make room until the returned function is
   * called. With `endsAlone`, that will happen whether or not anyone gets another session.
   */
  hold(session: Session, { endsAlone } = { endsAlone: false }): () => void {
    const hold = { session, endsAlone };
    this.#holds.add(hold);
    return () => {
      this.#holds.delete(hold);
      this.#lastHeard = Date.now();
      if (this.#retired.has(session) && !this.#isWorking(session)) void session.end();
    };
  }

  release(session: Session): void {
    if (!this.#sessions.has(session) || session.hasEnded) return;
    this.#lastHeard = Date.now();
    if (this.#retired.has(session)) void session.end();
    else this.#idle.add(session);
    this.#growth?.refresh();
    this.#serve();
  }

  /** Ends the chosen sessions: idle ones before this resolves, and busy ones when they are released. */
  async retire(chosen: (login: Login) => boolean): Promise<void> {
    const sessions = [...this.#sessions].filter(({ login }) => chosen(login));
    for (const session of sessions) this.#retired.add(session);
    await Promise.all(sessions.filter((session) => !this.#isWorking(session)).map((session) => session.end()));
  }

  /**
   * Closes the connection once it is no longer in use: other hosts may be delegating to this one. With `keepLogin`, the
   * next connection may share a login that outlasts this one.
   */
  async disconnect({ keepLogin = false } = {}): Promise<void> {
    const attempt = this.#attempt;
    const busy = [...this.#sessions].filter((session) => this.#isWorking(session));
    this.#forget();
    await this.retire(() => true);
    if (attempt?.established && !keepLogin) await (await attempt.connection).expire?.();
    const closed = Promise.all(busy.map((session) => session.ended)).then(() => hangUp(attempt));
    if (busy.length === 0) await closed;
  }

  /** Stops whatever still runs, and closes the connection. */
  async close(): Promise<void> {
    for (const session of this.#idle) session.drop();
    await Promise.all([...this.#sessions].map((session) => session.end()));
    await Promise.all(this.#closing);
    const attempt = this.#attempt;
    this.#forget();
    await hangUp(attempt);
  }

  #onEnd(session: Session, error: unknown): unknown {
    this.#idle.delete(session);
    this.#dedicated.delete(session);
    this.#closing.add(session.ended);
    void session.ended.then(() => {
      this.#closing.delete(session.ended);
      this.#sessions.delete(session);
      this.#serve();
    });
    if (error instanceof NeedsTerminal) {
      this.account(session.login).terminal = true;
      return new NotRun();
    }
    if (error instanceof EndedAtRest) return new NotRun();
    if (!(error instanceof ChannelRefused)) return error;
    const others = this.#sessions.size - 1;
    if (others === this.#pinnedCount) return new Unreachable({ code: 'channel-refused', summary: error.message });
    this.#limit = Math.min(this.#limit, others);
    return new NotRun();
  }

  /** On the given connection: after a reboot, the id of a process that is to be stopped would be another's. */
  async #aside(login: Login, attempt: ConnectionAttempt, script: Script): Promise<Reply> {
    const session = this.#open(login, attempt);
    try {
      return await session.send(new ScriptExchange(script, '', { isOwn: true }));
    } finally {
      void session.end();
    }
  }

  /** Programs that nobody can wait for, since their tasks may be waiting too. */
  get #pinnedCount(): number {
    const pinned = [...this.#holds].filter(({ session, endsAlone }) => !endsAlone && this.#dedicated.has(session));
    return new Set(pinned.map(({ session }) => session)).size;
  }

  #isVisited(session: Session): boolean {
    return [...this.#visits].some((visit) => visit.sessions.has(session));
  }

  #isBusy(session: Session): boolean {
    return !this.#idle.has(session) && !this.#dedicated.has(session) && !session.hasEnded;
  }

  #isWorking(session: Session): boolean {
    return this.#isBusy(session) || [...this.#holds].some((hold) => hold.session === session);
  }

  #forget(): void {
    this.#attempt = undefined;
    this.#accounts = new Map();
  }

  #currentAttempt(): ConnectionAttempt {
    if (this.#attempt) return this.#attempt;
    const unwanted = new AbortController();
    const attempt: ConnectionAttempt = { connection: this.connect(unwanted.signal), unwanted, established: false };
    const connected = (connection: Connection) => {
      attempt.established = true;
      this.#limit = connection.maxChannels;
      void connection.lost?.then(() => this.#attempt === attempt && this.#forget());
    };
    const failed = (error: unknown) => {
      if (this.#attempt !== attempt) return;
      this.#forget();
      // Otherwise each of them would wait out the timeout in turn.
      for (const { reject } of this.#waiters.splice(0)) reject(error);
    };
    attempt.connection.then(connected, failed);
    this.#attempt = attempt;
    return attempt;
  }

  #open(login: Login, attempt = this.#currentAttempt()): Session {
    const account = this.account(login);
    account.terminal ||= login.become?.onTerminal ?? false;
    const { terminal } = account;
    const wasUp = attempt.established;
    const isAlive = wasUp && Date.now() - this.#lastHeard < LONG_IDLE_MS;
    const isAwaited = () => this.#isWorking(session);
    const opening = attempt.connection
      .then((connection) => logIn(connection, login, { terminal, isAlive, isAwaited }))
      // The link may have been lost unnoticed, and nothing has been asked of this session yet.
      .catch((error) =>
        Promise.reject(wasUp && this.#attempt !== attempt && error instanceof Unreachable ? new NotRun() : error),
      );
    const birth = { time: Date.now(), changes: this.changes.count };
    const session: Session = new Session(login, birth, terminal, opening, {
      onRoundTrip: this.onRoundTrip,
      onEnd: (error) => this.#onEnd(session, error),
      aside: (script) => this.#aside(login, attempt, script),
    });
    this.#sessions.add(session);
    account.learnFrom(session);
    session.greeting.then(
      () => {
        this.hasShell = true;
        this.#serve();
      },
      () => {},
    );
    return session;
  }

  #serve(): void {
    this.#waiters = this.#waiters.filter((waiter) => {
      const session = this.#takeIdle(waiter.login, waiter.visit) ?? this.#openFirst(waiter.login, waiter.visit);
      if (session) waiter.resolve(session);
      return !session;
    });
    this.#growSoon();
  }

  #growSoon(): void {
    if (this.#waiters.length > 0) this.#growth ??= setTimeout(() => this.#grow(), PATIENCE_MS);
  }

  #takeIdle({ key }: Login, visit: Visit): Session | undefined {
    for (const session of this.#idle) {
      if (session.login.key === key && this.suits(session, visit) && this.#idle.delete(session)) return session;
    }
    return undefined;
  }

  #sessionsOf({ key }: Login): Session[] {
    return [...this.#sessions].filter((session) => session.login.key === key && this.#isBusy(session));
  }

  /** One that is still logging in is waited for, even if it will not suit: its password may be wrong. */
  #openFirst(login: Login, visit: Visit): Session | undefined {
    const isWorthWaiting = this.#sessionsOf(login).some((session) => !session.isUp || this.suits(session, visit));
    return !isWorthWaiting && this.#makeRoom() ? this.#open(login) : undefined;
  }

  /** At the limit, ends an idle session, or failing any shell a program at rest. Its place is given away when it has gone. */
  #makeRoom(): boolean {
    // If waiting is of no use, let the host say whether it has room.
    if (this.#sessions.size < this.#limit || this.#sessions.size === this.#pinnedCount) return true;
    const candidates = this.#sessions.size === this.#dedicated.size ? this.#dedicated : this.#idle;
    const spare = [...candidates].filter((session) => !this.#isWorking(session));
    const oldest = spare.find((session) => !this.#isVisited(session)) ?? spare[0];
    if (oldest && this.#closing.size === 0 && candidates.delete(oldest)) void oldest.end();
    return false;
  }

  /** Doubles the pool, but only for logins that have worked, so that a wrong password is not tried many at a time. */
  #grow(): void {
    this.#growth = undefined;
    let allowance = this.#sessions.size;
    this.#waiters = this.#waiters.filter(({ login, resolve }) => {
      const grows = allowance > 0 && this.#sessionsOf(login).some(({ isUp }) => isUp) && this.#makeRoom();
      if (!grows) return true;
      allowance--;
      resolve(this.#open(login));
      return false;
    });
    this.#serve();
  }
}

async function hangUp(attempt: ConnectionAttempt | undefined): Promise<void> {
  if (attempt && !attempt.established) attempt.unwanted.abort();
  const connection = await attempt?.connection.catch(() => undefined);
  await connection?.close();
}
