import type { BareSession, SessionUse, SharedSession } from '../plugin/connection.ts';
import { type Channel, type Connection, TerminalRefused } from '../session/channel.ts';
import { Unreachable } from '../session/host.ts';
import { bytesToText } from '../text/bytes.ts';

const SSH_FAILED = 255;
/** Long enough for the next task, and too short for thousands of hosts to use up the open files. */
const LINGER_MS = 2000;

/** For a login that is not known to be a POSIX shell, and so is sent nothing but the user's lines. */
export class BareLogin implements SharedSession {
  readonly #idle = new Map<Connection, NodeJS.Timeout>();
  #isClosed = false;

  constructor(private readonly connect: (signal: AbortSignal) => Promise<Connection>) {}

  forTask(use: SessionUse): BareSession {
    return { run: (line, _, options) => this.#run(line, use, options?.terminal ?? false), close: () => this.close() };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#idle.keys()].map((connection) => this.#take(connection).close()));
  }

  async #run(line: string, use: SessionUse, terminal: boolean) {
    const [kept] = this.#idle.keys();
    const connection = kept ? this.#take(kept) : await this.connect(use.signal);
    if (!kept) void connection.lost?.then(() => this.#take(connection));
    const hangUp = () => void connection.close();
    use.signal.addEventListener('abort', hangUp);
    try {
      use.signal.throwIfAborted();
      use.onRoundTrip();
      const reply = await replyOf(await start(connection, line, terminal), use);
      // Many devices hang up after one command, and then nobody could tell whether the next had arrived.
      if (connection.maxChannels === 1 || this.#isClosed) await connection.close();
      else
        this.#idle.set(
          connection,
          setTimeout(() => this.#take(connection).close(), LINGER_MS),
        );
      return reply;
    } catch (error) {
      await connection.close();
      use.signal.throwIfAborted();
      throw error;
    } finally {
      use.signal.removeEventListener('abort', hangUp);
    }
  }

  #take(connection: Connection): Connection {
    clearTimeout(this.#idle.get(connection));
    this.#idle.delete(connection);
    return connection;
  }
}

async function start(connection: Connection, line: string, terminal: boolean): Promise<Channel> {
  try {
    const channel = await connection.open(line, { terminal });
    if (!terminal) channel.stdin.end();
    return channel;
  } catch (error) {
    if (error instanceof TerminalRefused) return start(connection, line, false);
    throw error;
  }
}

async function replyOf(channel: Channel, { signal, onOutput }: SessionUse) {
  const said: Record<'stdout' | 'stderr', Buffer[]> = { stdout: [], stderr: [] };
  for (const name of ['stdout', 'stderr'] as const) {
    const decoder = new TextDecoder();
    channel[name].on('data', (chunk: Buffer) => {
      said[name].push(chunk);
      onOutput?.(name, decoder.decode(chunk, { stream: true }));
    });
  }
  signal.addEventListener('abort', channel.destroy);
  const loss = await channel.closed;
  signal.removeEventListener('abort', channel.destroy);
  signal.throwIfAborted();
  const rc = channel.exitCode;
  if (rc === undefined || (loss && rc === SSH_FAILED))
    throw loss ?? new Unreachable({ code: 'session-lost', summary: 'the host gave no exit status for the command' });
  return { rc, stdout: bytesToText(Buffer.concat(said.stdout)), stderr: bytesToText(Buffer.concat(said.stderr)) };
}
