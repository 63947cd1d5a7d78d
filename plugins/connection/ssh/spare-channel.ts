import type { Client, ClientChannel } from 'ssh2';
import { isOpenSsh, openSessionChannel, startAtOnce } from './internals.ts';

/**
 * A channel that is opened before it is needed, so that the login after a change costs no round trip. Nothing runs on
 * the host until it is given its command.
 */
export class SpareChannel {
  #opening?: Promise<ClientChannel | undefined>;

  constructor(private readonly client: Client) {}

  prepare(): void {
    if (this.#opening || !isOpenSsh(this.client)) return;
    const opening = openSessionChannel(this.client).catch(() => undefined);
    const forget = () => {
      if (this.#opening === opening) this.#opening = undefined;
    };
    void opening.then((channel) => (channel ? channel.on('close', forget).on('error', forget).resume() : forget()));
    this.#opening = opening;
  }

  /** Opens one if there is none, which still saves waiting for the command's start. Undefined if that cannot be done. */
  async start(command: string): Promise<ClientChannel | undefined> {
    this.prepare();
    const channel = await this.#take();
    return channel && startAtOnce(this.client, channel, command) ? channel : undefined;
  }

  /** It counts towards the server's MaxSessions. */
  async discard(): Promise<void> {
    (await this.#take())?.close();
  }

  #take(): Promise<ClientChannel | undefined> | undefined {
    const opening = this.#opening;
    this.#opening = undefined;
    return opening;
  }
}
