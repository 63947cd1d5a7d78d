import { ChannelRefused, TerminalRefused } from 'fettle/internal';
import { type Channel, type Connection, Unreachable } from 'fettle/plugin';
import type { ClientCallback, ClientChannel } from 'ssh2';
import type { LoggedIn } from './handshake.ts';
import { SpareChannel } from './spare-channel.ts';

/**
 * Opening a channel just as another ends can fail by chance, and nothing has been sent on it yet. sshd refuses it while
 * the old one still counts towards MaxSessions. Dropbear 2022.82 to 2024.85 closes it along with the old one.
 */
const ATTEMPTS = { refused: 2, closed: 5 };
/** So that a device has no cause to wrap or scroll a line. */
const WIDE_TERMINAL = { term: 'vt100', cols: 511, rows: 24 };

export function channelsOf({ client, lost }: LoggedIn, isForOneCommand = false): Pick<Connection, 'open' | 'prepare'> {
  const spare = new SpareChannel(client);
  const open = new Set<(error: Unreachable) => void>();
  let loss: Unreachable | undefined;
  void lost.then((error) => {
    loss = error;
    for (const end of open) end(error);
  });

  const asChannel = (stream: ClientChannel): Channel => {
    const closed = new Promise<Unreachable | undefined>((resolve) => {
      open.add(resolve);
      // The loss of the link, if that is the cause, is known a moment later.
      stream.on('close', () => setImmediate(() => open.delete(resolve) && resolve(loss)));
    });
    stream.on('error', () => {});
    const channel = {
      stdin: stream,
      stdout: stream,
      stderr: stream.stderr,
      closed,
      destroy: () => stream.destroy().resume(),
    };
    stream.on('exit', (code: number | null) => Object.assign(channel, { exitCode: code ?? undefined }));
    return channel;
  };

  const openOnce: Connection['open'] = (command, { terminal }) =>
    new Promise((resolve, reject) => {
      if (loss) throw loss;
      open.add(reject);
      const onOpen: ClientCallback = (error, stream) => {
        open.delete(reject);
        if (!error) return resolve(asChannel(stream));
        const isRefusal = /Channel open failure/.test(error.message);
        const failure = new (/pseudo-terminal/.test(error.message) ? TerminalRefused : Unreachable)({
          code: 'channel-failed',
          summary: `the host did not start a shell: ${error.message}`,
        });
        setImmediate(() => reject(loss ?? (isRefusal ? new ChannelRefused(failure.message) : failure)));
      };
      if (command) client.exec(command, { pty: terminal }, onOpen);
      else client.shell(WIDE_TERMINAL, onOpen);
    });

  const openChannel: Connection['open'] = async (command, options) => {
    // A channel that is opened now shows that the link is alive, which an older one does not.
    if (!options.isAlive || options.terminal) await spare.discard();
    if (loss) throw loss;
    const ready = options.terminal ? undefined : await spare.start(command);
    if (loss) throw loss;
    if (ready) return asChannel(ready);
    for (let attempt = 1; ; attempt++) {
      try {
        return await openOnce(command, options);
      } catch (error) {
        if (loss || attempt >= (error instanceof ChannelRefused ? ATTEMPTS.refused : ATTEMPTS.closed)) throw error;
      }
    }
  };

  // A host without a shell may have run a command although it closed the channel.
  if (isForOneCommand) return { open: openOnce };
  return { open: openChannel, prepare: () => loss ?? spare.prepare() };
}
