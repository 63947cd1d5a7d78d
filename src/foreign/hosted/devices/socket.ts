import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { messageOf } from '../../../diagnostics/diagnostic.ts';
import type { DeviceApi, DeviceLine, DeviceSession } from '../../../plugin/device.ts';
import { Unsupported } from '../../../plugin/fallback.ts';
import { HostVariables } from '../../../plugin/host-variables.ts';
import type { TaskContext } from '../../../plugin/module.ts';
import { fromPlain } from '../../../values/plain.ts';
import { str } from '../../../values/repr.ts';
import type { Value } from '../../../values/value.ts';
import type { ForeignProject } from '../../project.ts';
import { socketFolder } from '../ansible.ts';
import { platformsOf } from './platform.ts';

/** Each message is its length in this many bytes, and then JSON-RPC. */
const LENGTH_BYTES = 8;
const INTERNAL_ERROR = -32603;

/**
 * Modules that were written for Ansible reach their device through a socket. This one is the task's own, so what
 * arrives on it has the task's privileges and timeouts. `name` is the module's.
 */
export async function withDeviceSocket<T>(
  project: ForeignProject,
  context: TaskContext,
  name: string,
  work: (path: string, access: DeviceLine | DeviceApi) => Promise<T>,
): Promise<T> {
  if (context.async === 'unattended') {
    throw new Unsupported('a task cannot be left to a network device, as async with poll: 0 asks', 'set poll above 0');
  }
  return (await context.session<DeviceSession>()).hold(async (access) => {
    if ('send' in access) access.isLive = /[._]command$/.test(name);
    const answer = async (request: string) =>
      'send' in access
        ? str(await platformsOf(project).serve(access, 'cliconf', access.device.networkOs, 'handle', [request]))
        : access.answer(request);
    // A module with threads may ask several things at once, and one that is killed leaves its request running.
    let queue: Promise<unknown> = Promise.resolve();
    const server = createServer((socket) =>
      onMessage(socket, (request) => {
        const response = queue.then(() => answer(request)).catch((error) => failure(request, error));
        queue = response.then((text) => socket.end(framed(text))).catch(() => socket.destroy());
      }),
    );
    const folder = socketFolder();
    try {
      await once(server.listen(join(folder, 'device')), 'listening');
      return await work(join(folder, 'device'), access);
    } finally {
      server.close();
      rmSync(folder, { recursive: true, force: true });
      await queue;
    }
  });
}

/** For the `_connection` of an action. */
export async function describeDevice(
  context: TaskContext,
  socket: string,
  access: DeviceLine | DeviceApi,
): Promise<Value> {
  const { hostTemplar, controller } = context;
  const variables = new HostVariables(hostTemplar, controller.secrets);
  const options = await hostTemplar.settle(() => ({
    network_os: variables.text('ansible_network_os') ?? null,
    import_modules: variables.flag('ansible_network_import_modules') ?? controller.settings.networkImportModules,
  }));
  return fromPlain({ socket, options: { ...('options' in access && access.options), ...options } });
}

function onMessage(socket: Socket, handle: (message: string) => void): void {
  const chunks: Buffer[] = [];
  let [size, wanted] = [0, Number.POSITIVE_INFINITY];
  socket
    .on('error', () => {})
    .on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size - chunk.length < LENGTH_BYTES && size >= LENGTH_BYTES)
        wanted = LENGTH_BYTES + Number(Buffer.concat(chunks).readBigUInt64BE());
      if (size === wanted) handle(Buffer.concat(chunks).toString('utf8', LENGTH_BYTES));
    });
}

function framed(text: string): Buffer {
  const length = Buffer.alloc(LENGTH_BYTES);
  length.writeBigUInt64BE(BigInt(Buffer.byteLength(text)));
  return Buffer.concat([length, Buffer.from(text)]);
}

function failure(request: string, error: unknown): string {
  const { id } = JSON.parse(request);
  return JSON.stringify({ jsonrpc: '2.0', id, error: { code: INTERNAL_ERROR, message: messageOf(error) } });
}
