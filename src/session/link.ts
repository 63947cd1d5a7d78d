import { ChannelRefused, type Connection } from './channel.ts';
import { NotRun } from './exchange.ts';
import type { Greeting } from './hello.ts';
import { type Platform, Unreachable } from './host.ts';
import { type Login, logIn, NeedsTerminal } from './login.ts';
import { sh } from './script.ts';
import { ScriptExchange } from './script-exchange.ts';
import { Session } from './session.ts';

/** Requests wait this long for a busy session before more are opened, since most are over sooner than one starts. */
const PATIENCE_MS = 15;

/** What is known about one user of a host, for as long as the connection lasts. */
export interface Account {
  platform?: Platform;
  readonly computed: Map<unknown, Promise<unknown>>;
  terminal: boolean;
}

/** A connection, or the attempt to make one. */
interface Dial {
  readonly connection: Promise<Connection>;
  readonly unwanted: AbortController;
  established: boolean;
}

interface Waiter {
  readonly login: Login;
  resolve(session: Session): void;
  reject(error: unknown): void;
}

/** Ends the process group of a session: politely, so that scripts remove their temporary files, then by force. */
const killGroupOf = (pid: number) => sh`
  if read -r stat </proc/${pid}/stat; then set -- \${stat##*) }; group=$3; else group=$(ps -o pgid= -p ${pid}); fi
  group=\${group##* }
  [ "$group" -gt 1 ] && _f_stop "$group"`;

/** The connection to one host and the pool of sessions on it. It connects when first used, and again after a loss. */
export class Link {
  #dial?: Dial;
  #limit = 1;
  readonly #sessions = new Set<Session>();
  readonly #idle = new Set<Session>();
  readonly #dedicated = new Set<Session>();
  /** One entry for each piece of work that a long-lived program has in hand. */
  readonly #holds = new Set<{ readonly session: Session }>();
  readonly #retired = new WeakSet<Session>();
  readonly #closing = new Set<Promise<void>>();
  #accounts = new Map<string, Account>();
  #waiters: Waiter[] = [];
  #growth?: NodeJS.Timeout;

  constructor(
    private readonly connect: (signal: AbortSignal) => Promise<Connection>,
    private readonly onRoundTrip: () => void = () => {},
  ) {}

  get isIdle(): boolean {
    return (
      this.#idle.size + this.#dedicated.size === this.#sessions.size && this.#waiters.length + this.#holds.size === 0
    );
  }

  account({ key }: Login): Account {
    let account = this.#accounts.get(key);
    if (!account) {
      account = { computed: new Map(), terminal: false };
      this.#accounts.set(key, account);
    }
    return account;
  }

  /** A session for the caller alone, until it is released. It may still be starting. */
  acquire(login: Login, signal: AbortSignal): Session | Promise<Session> {
    signal.throwIfAborted();
    return this.#takeIdle(login) ?? this.#openFirst(login) ?? this.#wait(login, signal);
  }

  #wait(login: Login, signal: AbortSignal): Promise<Session> {
    let giveUp = () => {};
    return new Promise<Session>((resolve, reject) => {
      giveUp = () => {
        this.#waiters = this.#waiters.filter((other) => other !== waiter);
        reject(signal.reason);
      };
      signal.addEventListener('abort', giveUp);
      const waiter = { login, resolve, reject };
      this.#waiters.push(waiter);
      this.#growSoon();
    }).finally(() => signal.removeEventListener('abort', giveUp));
  }

  /** The session now runs a long-lived program, so nobody should wait for it. */
  dedicate(session: Session): void {
    this.#dedicated.add(session);
    this.#serve();
  }

  /** A dedicated session is not ended by `retire` or `disconnect` until the returned function is called. */
  hold(session: Session): () => void {
    const hold = { session };
    this.#holds.add(hold);
    return () => {
      this.#holds.delete(hold);
      if (this.#retired.has(session) && !this.#isWorking(session)) void session.end();
    };
  }

  release(session: Session): void {
    if (!this.#sessions.has(session) || session.hasEnded) return;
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
    const dial = this.#dial;
    const busy = [...this.#sessions].filter((session) => this.#isWorking(session));
    this.#forget();
    await this.retire(() => true);
    if (dial?.established && !keepLogin) await (await dial.connection).expire?.();
    const closed = Promise.all(busy.map((session) => session.ended)).then(() => hangUp(dial));
    if (busy.length === 0) await closed;
  }

  /** Stops whatever still runs, and closes the connection. */
  async close(): Promise<void> {
    for (const session of this.#idle) session.drop();
    await Promise.all([...this.#sessions].map((session) => session.end()));
    await Promise.all(this.#closing);
    const dial = this.#dial;
    this.#forget();
    await hangUp(dial);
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
    if (!(error instanceof ChannelRefused)) return error;
    const others = this.#sessions.size - 1;
    if (others === this.#dedicated.size) return new Unreachable({ code: 'channel-refused', summary: error.message });
    this.#limit = Math.min(this.#limit, others);
    return new NotRun();
  }

  /** On the same connection as the victim: after a reboot, its id would be another process's. */
  async #kill(login: Login, dial: Dial, pid: number): Promise<void> {
    const killer = this.#open(login, dial);
    try {
      await killer.send(new ScriptExchange(killGroupOf(pid), ''));
    } finally {
      await killer.end();
    }
  }

  #isBusy(session: Session): boolean {
    return !this.#idle.has(session) && !this.#dedicated.has(session) && !session.hasEnded;
  }

  #isWorking(session: Session): boolean {
    return this.#isBusy(session) || [...this.#holds].some((hold) => hold.session === session);
  }

  #forget(): void {
    this.#dial = undefined;
    this.#accounts = new Map();
  }

  #currentDial(): Dial {
    if (this.#dial) return this.#dial;
    const unwanted = new AbortController();
    const dial: Dial = { connection: this.connect(unwanted.signal), unwanted, established: false };
    const connected = (connection: Connection) => {
      dial.established = true;
      this.#limit = connection.maxChannels;
      void connection.lost?.then(() => this.#dial === dial && this.#forget());
    };
    const failed = (error: unknown) => {
      if (this.#dial !== dial) return;
      this.#forget();
      // Otherwise each of them would wait out the timeout in turn.
      for (const { reject } of this.#waiters.splice(0)) reject(error);
    };
    dial.connection.then(connected, failed);
    this.#dial = dial;
    return dial;
  }

  #open(login: Login, dial = this.#currentDial()): Session {
    const account = this.account(login);
    const { terminal } = account;
    const opening = dial.connection.then((connection) => logIn(connection, login, terminal));
    const session = new Session(login, terminal, opening, {
      onRoundTrip: this.onRoundTrip,
      onEnd: (error) => this.#onEnd(session, error),
      kill: (pid) => this.#kill(login, dial, pid),
    });
    this.#sessions.add(session);
    const greeted = ({ platform }: Greeting) => {
      account.platform = platform;
      this.#serve();
    };
    session.greeting.then(greeted, () => {});
    return session;
  }

  #serve(): void {
    this.#waiters = this.#waiters.filter((waiter) => {
      const session = this.#takeIdle(waiter.login) ?? this.#openFirst(waiter.login);
      if (session) waiter.resolve(session);
      return !session;
    });
    this.#growSoon();
  }

  #growSoon(): void {
    if (this.#waiters.length > 0) this.#growth ??= setTimeout(() => this.#grow(), PATIENCE_MS);
  }

  #takeIdle({ key }: Login): Session | undefined {
    for (const session of this.#idle) {
      if (session.login.key === key && !session.hasEnded && this.#idle.delete(session)) return session;
    }
    return undefined;
  }

  #sessionsOf({ key }: Login): Session[] {
    return [...this.#sessions].filter((session) => session.login.key === key && this.#isBusy(session));
  }

  #openFirst(login: Login): Session | undefined {
    return this.#sessionsOf(login).length === 0 && this.#makeRoom() ? this.#open(login) : undefined;
  }

  /** At the limit, ends an idle session; its place is given away when it has gone. */
  #makeRoom(): boolean {
    // Long-lived programs never make way, so if only they are there, let the host say whether it has room.
    if (this.#sessions.size < this.#limit || this.#sessions.size === this.#dedicated.size) return true;
    const [oldest] = this.#idle;
    if (oldest && this.#closing.size === 0 && this.#idle.delete(oldest)) void oldest.end();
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

async function hangUp(dial: Dial | undefined): Promise<void> {
  if (dial && !dial.established) dial.unwanted.abort();
  const connection = await dial?.connection.catch(() => undefined);
  await connection?.close();
}
