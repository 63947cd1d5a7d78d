import { ChannelRefused } from 'fettle/internal';
import { type Channel, type Connection, FettleError } from 'fettle/plugin';
import { cleanUp, ShellChannel } from './channel.ts';
import { Fault } from './envelopes.ts';
import type { Service } from './lane.ts';
import { RemoteShell } from './shell.ts';

/** cmd.exe reads no more. */
const LONGEST_LINE = 8191;

/** Runs each command in a shell of its own. There is no link between commands, so none can be lost. */
export class WinRmConnection implements Connection {
  /** The lowest default of `MaxShellsPerUser`. */
  readonly maxChannels = 5;
  readonly #channels = new Set<ShellChannel>();
  /** The shell that proved the login, until a command takes it. */
  #first: RemoteShell | undefined;

  /** Throws Unreachable if the service does not give a shell. */
  static async start(service: Service, signal: AbortSignal): Promise<WinRmConnection> {
    const shell = new RemoteShell(service);
    const giveUp = () => shell.close();
    signal.addEventListener('abort', giveUp);
    try {
      signal.throwIfAborted();
      await shell.create();
      return new WinRmConnection(service, shell);
    } catch (error) {
      giveUp();
      service.close?.();
      throw error;
    } finally {
      signal.removeEventListener('abort', giveUp);
    }
  }

  private constructor(
    private readonly service: Service,
    first: RemoteShell,
  ) {
    this.#first = first;
  }

  async open(line: string): Promise<Channel> {
    if (line.length > LONGEST_LINE || /[\0-\x08\x0a-\x1f]/.test(line)) {
      const summary = `WinRM takes one line of at most ${LONGEST_LINE} characters as a command`;
      throw new FettleError({ code: 'bad-command-line', summary });
    }
    // A shell that is being deleted still counts towards the quota.
    await Promise.all([...this.#channels].filter(({ stdout }) => stdout.writableEnded).map((old) => old.cleanedUp));
    const shell = this.#first ?? new RemoteShell(this.service);
    this.#first = undefined;
    try {
      if (!shell.exists) await shell.create();
      await shell.start(line);
    } catch (error) {
      await cleanUp(shell, () => shell.delete());
      const isFull = error instanceof Fault && error.code === 'winrm-quota' && this.#channels.size > 0;
      throw isFull ? new ChannelRefused(error.message) : error;
    }
    const channel = new ShellChannel(shell);
    this.#channels.add(channel);
    void channel.cleanedUp.then(() => this.#channels.delete(channel));
    return channel;
  }

  async close(): Promise<void> {
    const unused = this.#first;
    this.#first = undefined;
    for (const channel of this.#channels) channel.destroy();
    const cleanUps = Array.from(this.#channels, ({ cleanedUp }) => cleanedUp);
    await Promise.all([unused && cleanUp(unused, () => unused.delete()), ...cleanUps]);
    this.service.close?.();
  }
}
