import { setTimeout as sleep } from 'node:timers/promises';
import { FettleError, messageOf } from '../../diagnostics/diagnostic.ts';
import type { Connection, OpenOptions } from '../channel.ts';
import { Unreachable } from '../host.ts';
import { shellFile } from '../library.ts';
import { randomTag } from '../login.ts';
import { joinScripts, Script, sh, shellFunctions } from '../script.ts';
import { shellRunning } from '../terminal.ts';
import { within } from '../within.ts';
import { RelayedChannel } from './relayed-channel.ts';

/** A way to a host that only runs one script at a time, and gives its output when it has ended. */
export interface Courier {
  /** The script is text that may hold secrets. Without a private `folder` to put it in, it is short and holds none. */
  run(script: string, folder?: string): Promise<{ readonly stdout: string; readonly stderr: string }>;
  close(): Promise<void>;
}

/** The courier could not get the script to the host, so none of it ran. */
export class Undelivered extends Error {}

const relay = shellFunctions(import.meta.dirname, 'relay');
const library = () => shellFile('relay', import.meta.dirname);

/** In naps of 10 ms. Input cannot leave while a command waits, so each waits only as long as all before it did. */
const [FIRST_WAIT, LONGEST_WAIT] = [8, 50];
/** Well short of the three minutes after which the host ends a relay that nobody has asked after. */
const LONGEST_REST_MS = 60_000;
const CLEAN_UP_MS = 10_000;

/** Gives byte streams over a courier. Each round is one script, which delivers every channel's input and fetches its output. */
export class RelayConnection implements Connection {
  readonly maxChannels = 16;
  #onLost: (error: Unreachable) => void = () => {};
  readonly lost = new Promise<Unreachable>((resolve) => {
    this.#onLost = resolve;
  });
  readonly #channels = new Map<string, RelayedChannel>();
  #count = 0;
  #hasWorked = false;
  #wait = FIRST_WAIT;
  #rounds: Promise<void> | undefined;
  #rest: NodeJS.Timeout | undefined;
  #failure: Unreachable | undefined;

  static async start(courier: Courier): Promise<RelayConnection> {
    try {
      const begin = relay('begin');
      const call = sh`${begin} ${`fettle-${randomTag()}`}`;
      const { stdout, stderr } = await courier.run(`${begin.name}() {\n${begin.body}\n}; ${call}`);
      const folder = /^@ folder (.+)$/m.exec(stdout)?.[1];
      if (folder === undefined) throw new Error(stderr.trim() || stdout.trim() || 'the host did not start /bin/sh');
      return new RelayConnection(courier, folder);
    } catch (error) {
      await courier.close();
      throw unreachable(error);
    }
  }

  private constructor(
    private readonly courier: Courier,
    private readonly folder: string,
  ) {}

  async open(command: string, { terminal, isAwaited = () => true }: OpenOptions): Promise<RelayedChannel> {
    if (this.#failure) throw this.#failure;
    const wake = () => this.#wake();
    const channel = new RelayedChannel(String(++this.#count), shellRunning(command, { terminal }), isAwaited, wake);
    this.#channels.set(channel.id, channel);
    wake();
    return channel;
  }

  async close(): Promise<void> {
    const endings = Array.from(this.#channels.keys(), (id) => sh`${relay('end')} ${id}`);
    const wasUp = !this.#failure;
    this.#fail(unreachable('the connection was closed'));
    const cleanUp = () => this.#send([...endings, sh`cd / && rm -rf ${this.folder}`]);
    // A host that cannot be reached now ends its relays by itself.
    if (wasUp) await within(CLEAN_UP_MS, Promise.resolve(this.#rounds).then(cleanUp));
    await this.courier.close();
  }

  #wake(): void {
    this.#rounds ??= this.#goOn();
  }

  async #goOn(): Promise<void> {
    clearTimeout(this.#rest);
    for (;;) {
      // Whoever got a reply needs a moment to let go of the channel, or to send the next request.
      await sleep(2);
      const channels = [...this.#channels.values()];
      for (const channel of channels) channel.isAtRest ||= !channel.isAwaited && !channel.hasOrders;
      if (!channels.some((channel) => channel.hasOrders || channel.isAwaited)) break;
      await this.#round(channels);
    }
    this.#rounds = undefined;
    this.#rest = setTimeout(() => {
      for (const channel of this.#channels.values()) channel.destroy();
    }, LONGEST_REST_MS).unref();
  }

  async #round(channels: readonly RelayedChannel[]): Promise<void> {
    const addressed = channels.filter((channel) => channel.hasOrders);
    const fresh = channels.filter((channel) => !channel.isOpenOnHost);
    if (addressed.length > 0) this.#wait = FIRST_WAIT;
    const steps = [...channels.flatMap((channel) => this.#ordersFor(channel)), ...this.#fetching()];
    this.#wait = Math.min(LONGEST_WAIT, this.#wait * 2);
    try {
      const news = await this.#send(steps);
      this.#hasWorked = true;
      const refused = news.filter(([kind]) => kind === 'refused').map(([, id]) => id);
      for (const channel of addressed) channel.isAtRest &&= refused.includes(channel.id);
      for (const [kind, id = '', content = ''] of news) this.#receive(kind, id, content);
    } catch (error) {
      // A new connection may do better, as when a container has been replaced, unless this one was new.
      const isWorthRepeating = error instanceof Undelivered && this.#hasWorked;
      for (const channel of addressed)
        channel.isAtRest = isWorthRepeating && (channel.isAtRest || fresh.includes(channel));
      this.#fail(unreachable(error));
      await this.courier.close();
    }
  }

  #fetching(): Script[] {
    const open = [...this.#channels.values()];
    const isSending = open.some((channel) => channel.hasOrders || channel.stdin.writableLength > 0);
    const naps = isSending || !open.some((channel) => channel.isAwaited) ? 0 : this.#wait;
    // Output stays on the host while its reader is behind.
    const ids = open.filter((channel) => !channel.stdout.writableNeedDrain).map(({ id }) => id);
    return [sh`${relay('wait')} ${naps} ${ids}`, ...ids.map((id) => sh`${relay('take')} ${id}`)];
  }

  #ordersFor(channel: RelayedChannel): Script[] {
    const { id, argv, isDestroyed, isInputOver, isOpenOnHost } = channel;
    const end = sh`${relay('end')} ${id}`;
    if (isDestroyed) {
      this.#channels.delete(id);
      channel.finish();
      return [end, sh`rm -rf ${id}`];
    }
    channel.isOpenOnHost = true;
    const input = channel.takeInput().toString('base64').replace(/.{76}/g, '$&\n');
    const give = sh`${relay('give')} ${id} ${++this.#count}`;
    return [
      ...(isOpenOnHost ? [] : [sh`${relay('open')} ${library()} ${id} ${argv}`]),
      ...(input ? [new Script(`${give.text} <<'.'\n${input}\n.`)] : []),
      ...(isInputOver ? [end] : []),
    ];
  }

  /** Gives each record of the reply as its kind, its channel and its content. */
  async #send(steps: readonly Script[]): Promise<string[][]> {
    // shellcheck disable=SC3067 Every shell that fettle supports has -O.
    const enter = sh`{ cd ${this.folder} && [ -O . ]; } 2>/dev/null || { echo '@ gone'; exit; }`;
    // In braces, so that none of it runs if it is cut short.
    const script = `{\n${library()}${joinScripts([enter, ...steps, sh`echo '@ done'`]).text}\n}\n`;
    const { stdout, stderr } = await this.courier.run(script, this.folder);
    const records = stdout.split(/^@ /m).map((record) => /^(\w+) ?(\d*)(.*)/s.exec(record)?.slice(1) ?? []);
    if (records.some(([kind]) => kind === 'gone')) throw new Undelivered(`${this.folder} is gone from the host`);
    if (records.at(-1)?.[0] !== 'done') throw new Error(stderr.trim() || 'a command on the host was cut short');
    return records.slice(1);
  }

  #receive(kind: string | undefined, id: string, content: string): void {
    const channel = this.#channels.get(id);
    if (!channel) return;
    if (kind === 'out' || kind === 'err') {
      channel[`std${kind}`].write(Buffer.from(content, 'base64'));
      return;
    }
    if (kind === 'refused') return;
    this.#channels.delete(id);
    channel.finish(kind === 'ended' ? undefined : shellKilled());
  }

  #fail(error: Unreachable): void {
    this.#failure ??= error;
    this.#onLost(error);
    for (const channel of this.#channels.values()) channel.finish(error);
    this.#channels.clear();
  }
}

function unreachable(error: unknown): Unreachable {
  const cause = error instanceof Undelivered ? error.cause : error;
  const hint = cause instanceof FettleError ? cause.diagnostic.hint : undefined;
  return new Unreachable({ code: 'connection-failed', summary: messageOf(error), hint });
}

const shellKilled = () =>
  new Unreachable({
    code: 'session-lost',
    summary: 'the shell on the host was killed',
    hint: 'fettle cannot use a connection that ends whatever a command leaves running in the background',
  });
