import { DEVICE } from 'fettle/internal';
import {
  type Channel,
  type ConnectContext,
  type Connection,
  defineConnection,
  ModuleFailure,
  Unreachable,
} from 'fettle/plugin';
import { type DeviceDestination, deviceDestination } from './network-cli/destination.ts';
import { Device, type Ways } from './network-cli/device.ts';
import type { Line } from './network-cli/line.ts';
import { sshDetails } from './ssh/destination.ts';
import { DROPPED } from './ssh/errors.ts';
import { withRetries } from './ssh/pacing.ts';
import { connectSsh } from './ssh.ts';

/** The failures that are worth another attempt. */
const MAY_PASS = ['connection-failed', DROPPED];

/** As in Ansible, a device that cannot be reached fails its task, so that `rescue` and `until` apply. */
const asFailure = (error: unknown) =>
  error instanceof Unreachable ? new ModuleFailure(error.message, {}, error.diagnostic.hint) : error;

/** Logs in, and gives what `start` makes of the connection. Both must be done within the connect timeout. */
async function logIn<T>(
  destination: DeviceDestination,
  context: ConnectContext,
  { use, manners }: Line,
  start: (connection: Connection) => Promise<T>,
): Promise<T> {
  const { connectTimeout: timeout, retries } = manners;
  const limit = new AbortController();
  const summary = `connect timeout triggered, timeout value is ${timeout} secs.`;
  const timer = setTimeout(() => limit.abort(new ModuleFailure(summary)), timeout * 1000);
  const signal = AbortSignal.any([use.signal, limit.signal]);
  try {
    const connection = await withRetries(retries, signal, () =>
      connectSsh({ ...destination, timeout, retries: 0 }, { ...context, signal, isForOneCommand: true }).catch(
        (error) => {
          throw error instanceof Unreachable && MAY_PASS.includes(error.code) ? error : asFailure(error);
        },
      ),
    );
    const hangUp = () => void connection.close();
    signal.addEventListener('abort', hangUp);
    try {
      return await start(connection);
    } catch (error) {
      hangUp();
      throw error;
    } finally {
      signal.removeEventListener('abort', hangUp);
    }
  } catch (error) {
    signal.throwIfAborted();
    throw asFailure(error);
  } finally {
    clearTimeout(timer);
  }
}

async function openTerminal(connection: Connection): Promise<Channel> {
  const channel = await connection.open('', { terminal: true });
  return {
    ...channel,
    destroy() {
      channel.destroy();
      void connection.close();
    },
  };
}

const waysTo = (destination: DeviceDestination, context: ConnectContext): Ways => ({
  dial: (line) => logIn(destination, context, line, openTerminal),
  async transfer(line, file) {
    const { transfer } = await import('./network-cli/transfer.ts');
    const connection = await logIn(destination, context, line, async (connection) => connection);
    try {
      await transfer(connection, file, line.commandTimeout, line.use.signal);
    } catch (error) {
      throw asFailure(error);
    } finally {
      await connection.close();
    }
  },
});

export default defineConnection<DeviceDestination>({
  doc: "Connects over SSH to a network device's command line, which the terminal plugin `ansible_network_os` describes.",
  sessionKind: DEVICE,
  becomes: true,

  destination: deviceDestination,

  connectionDetails: (destination) => ({ ...sshDetails(destination), connection: 'ansible.netcommon.network_cli' }),

  async connect(destination, context) {
    const terminal = await context.plugin('terminal', destination.networkOs);
    return new Device(destination, terminal, waysTo(destination, context), context.controller);
  },
});
