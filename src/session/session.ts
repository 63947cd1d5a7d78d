import { textToBytes } from '../text/bytes.ts';
import type { Channel } from './channel.ts';
import { EchoExchange, type Exchange, NotRun, type Wire, type Work } from './exchange.ts';
import { type Greeting, HelloExchange } from './hello.ts';
import { Unreachable } from './host.ts';
import { shellLibrary } from './library.ts';
import { type Login, loginFailure, loginTimeout, randomTag } from './login.ts';
import { type Listener, MarkerScanner, markerPrefix } from './markers.ts';
import { keepEnd } from './noise.ts';
import type { Reply } from './reply.ts';
import { quote, type Script } from './script.ts';
import { delicateWork, killGroupOf, type StopRequest } from './stopping.ts';
import { within } from './within.ts';

/** How long a shell gets to end by itself once its input has ended. A stubborn command takes one second. */
const GRACE_MS = 3000;
/** Most scripts are over in this time, which is less than it takes to stop one. */
const SCRIPT_MS = 50;
/** A host can reboot in this time without the link noticing. A request that is then lost could not be sent again. */
export const LONG_IDLE_MS = 15_000;

interface SessionOwner {
  onRoundTrip(): void;
  /** Called once. It may replace the error that unanswered requests fail with. */
  onEnd(error: unknown): unknown;
  /** Runs a script in another session of the same user and connection. */
  aside(script: Script): Promise<Reply>;
}

interface Sent extends Listener {
  readonly exchange: Exchange;
}

/** One long-lived POSIX shell on a host. It answers requests in order. */
export class Session {
  readonly #tag = randomTag();
  readonly #hello: HelloExchange;
  readonly #knownFunctions = new Set<string>();
  readonly #waiting: Exchange[];
  /** Those whose reply is still to come, on the output stream and on the error stream. */
  readonly #sent: Sent[] = [];
  readonly #awaitingErrors: Sent[] = [];
  #count = 0;
  #lastReply?: number;
  #channel?: Channel;
  #flushDue = false;
  #noise = '';
  #pid?: number;
  #ending = false;
  #isChannelClosed = false;
  /** Something that must not be stopped is running, so the shell will not end soon. */
  #isLeftRunning = false;
  #gone = () => {};
  /** Resolves when the shell is gone. */
  readonly ended = new Promise<void>((resolve) => {
    this.#gone = resolve;
  });

  constructor(
    readonly login: Login,
    /** When it was opened, and how many changes the host had had by then. */
    readonly birth: { readonly time: number; readonly changes: number },
    private readonly terminal: boolean,
    private readonly opening: Promise<Channel>,
    private readonly owner: SessionOwner,
  ) {
    this.#hello = new HelloExchange(terminal);
    this.#waiting = [this.#hello];
    opening.then(
      (channel) => this.#attach(channel),
      (error) => this.end(error),
    );
    // Requests fail with the same error, so nobody need be waiting for the greeting.
    this.greeting.catch(() => {});
  }

  get greeting(): Promise<Greeting> {
    return this.#hello.result;
  }

  get isUp(): boolean {
    return this.#pid !== undefined && !this.#ending;
  }

  get hasEnded(): boolean {
    return this.#ending;
  }

  /** Requests that are made in the same tick leave in one write. */
  send<Result>(exchange: Exchange<Result>): Promise<Result> {
    if (this.#ending) exchange.fail(new NotRun());
    else {
      this.#waiting.push(exchange);
      this.#flushSoon();
    }
    return exchange.result;
  }

  /** Stops what is running if that is safe, then fails its requests with `error`. Resolves when the shell is gone. */
  end(error: unknown = lostSession('it was closed'), request: StopRequest = { isInterrupt: false }): Promise<void> {
    if (!this.#ending) {
      this.#ending = true;
      void this.#shutDown(error, request).then(this.#gone);
    }
    return this.ended;
  }

  /** Whether what the shell has started can be stopped without harm. If not, it is reported, and left to finish. */
  async mayStop(request: StopRequest): Promise<boolean> {
    const delicate = this.#pid && (await delicateWork(this.#pid, this.owner.aside, request));
    if (!delicate) return true;
    this.#isLeftRunning = true;
    request.onLeftRunning?.(delicate);
    return false;
  }

  /** Ends an idle session without waiting to hear that its shell is gone, which would cost a round trip. */
  drop(): void {
    this.#channel?.destroy();
    this.#channel = undefined;
    void this.end();
  }

  #attach(channel: Channel): void {
    this.#channel = channel;
    if (this.#ending) return;
    const noise = (chunk: Buffer) => {
      this.#noise = keepEnd(this.#noise, chunk);
    };
    this.#scan(channel.stdout, new MarkerScanner(() => this.#sent[0], noise));
    this.#scan(channel.stderr, new MarkerScanner(() => this.#errorListener(), noise));
    void channel.closed.then((lost) => {
      this.#isChannelClosed = true;
      return this.end(lost ?? this.#whyClosed());
    });
    const timer = setTimeout(() => this.end(loginTimeout(this.login, this.#hello.noise)), this.login.timeoutMs);
    const greeted = (greeting?: Greeting) => {
      clearTimeout(timer);
      this.#pid = greeting?.pid;
    };
    this.greeting.then(greeted, () => greeted());
    this.#flush();
  }

  #scan(stream: Channel['stdout'], scanner: MarkerScanner): void {
    stream.on('data', (chunk: Buffer) => {
      try {
        if (!this.#ending) scanner.feed(chunk);
      } catch (error) {
        void this.end(error);
      }
    });
  }

  #errorListener(): Listener | undefined {
    for (let next = this.#awaitingErrors[0]; next; next = this.#awaitingErrors[0]) {
      if (next.exchange.errorListener) return { prefix: next.prefix, ...next.exchange.errorListener };
      this.#awaitingErrors.shift();
    }
    return undefined;
  }

  #whyClosed(): Error {
    if (!this.#hello.begun) return loginFailure(this.login, this.#hello.noise, this.terminal);
    return lostSession(this.#noise.trim() || 'it was killed, or the connection was closed');
  }

  #flushSoon(): void {
    if (this.#flushDue || this.#waiting.length === 0) return;
    this.#flushDue = true;
    process.nextTick(() => this.#flush());
  }

  #flush(): void {
    this.#flushDue = false;
    const channel = this.#channel;
    if (!channel || this.#ending) return;
    let text = this.#count === 0 ? shellLibrary() : '';
    if (this.#hasBeenIdle && this.#waiting[0]?.mayBeRepeated) this.#sendEchoFirst();
    while (!this.#sent.at(-1)?.exchange.exclusive) {
      const exchange = this.#waiting.shift();
      if (!exchange) break;
      text += this.#dispatch(exchange, channel);
    }
    if (!text) return;
    this.owner.onRoundTrip();
    channel.stdin.write(textToBytes(text));
  }

  get #hasBeenIdle(): boolean {
    return this.#sent.length === 0 && Date.now() - (this.#lastReply ?? Date.now()) > LONG_IDLE_MS;
  }

  #sendEchoFirst(): void {
    const echo = new EchoExchange();
    echo.result.catch(ignore);
    this.#waiting.unshift(echo);
  }

  /** Gives the request as one braced group, which the shell runs only once it has all of it. */
  #dispatch(exchange: Exchange, channel: Channel): string {
    const tag = `${this.#tag}${this.#count++}:`;
    const wire: Wire = {
      tag,
      stdin: channel.stdin,
      terminal: this.terminal,
      finish: () => {
        this.#sent.shift();
        this.#lastReply = Date.now();
        channel.stdout.resume();
        this.#flushSoon();
      },
      abandon: (error) => void this.end(error),
      throttle: (paused) => {
        if (!paused) channel.stdout.resume();
        else if (this.#sent[0] === sent) channel.stdout.pause();
      },
    };
    const sent: Sent = {
      exchange,
      prefix: markerPrefix(tag),
      data: (chunk) => exchange.data(chunk, wire),
      marker: (kind, value) => exchange.marker(kind, value, wire),
    };
    this.#sent.push(sent);
    exchange.dispatched?.(wire);
    if (exchange.errorListener && !this.terminal) this.#awaitingErrors.push(sent);
    return `{ ${this.#definitionsFor(exchange)}_f_tag=${tag}; ${exchange.request}; }\n`;
  }

  #definitionsFor({ functions }: Exchange): string {
    let code = '';
    for (const { name, body } of functions) {
      if (this.#knownFunctions.has(name)) continue;
      this.#knownFunctions.add(name);
      // `command` keeps a syntax error from ending the shell.
      code += `command eval ${quote(`${name}() {\n${body.text}\n}`)}; `;
    }
    return code;
  }

  async #shutDown(cause: unknown, request: StopRequest): Promise<void> {
    const nothingSent = cause instanceof Unreachable && this.#sent[0]?.exchange instanceof EchoExchange;
    const error = this.owner.onEnd(nothingSent ? new NotRun() : cause);
    const sent = this.#sent.splice(0).map(({ exchange }) => exchange);
    const unanswered = [...sent, ...this.#waiting.splice(0)];
    const work = sent.findLast((exchange) => exchange.work)?.work;
    if (this.#channel) await this.#closeChannel(this.#channel, work, request);
    else this.opening.then((channel) => channel.destroy(), ignore);
    for (const exchange of unanswered) exchange.fail(error);
  }

  async #closeChannel(channel: Channel, work: Work | undefined, request: StopRequest): Promise<void> {
    channel.stdout.resume();
    const pid = this.#pid;
    // A command's watcher must keep its input, for the order to stop.
    if (!work?.stop) channel.stdin.end();
    const isAtWork = work && !this.#isChannelClosed && (work.stop || !(await within(SCRIPT_MS, channel.closed)));
    if (isAtWork && (await this.mayStop({ ...request, line: work.line }))) {
      if (work.stop) work.stop();
      else if (pid) await within(GRACE_MS, this.owner.aside(killGroupOf(pid)));
    }
    channel.stdin.end();
    if (this.#hello.begun && !this.#isLeftRunning) await within(GRACE_MS, channel.closed);
    channel.destroy();
  }
}

const ignore = () => {};

function lostSession(reason: string): Unreachable {
  return new Unreachable({ code: 'session-lost', summary: `the shell on the host ended: ${reason}` });
}
