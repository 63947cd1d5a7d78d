import type { DeviceLine, DeviceSession } from 'fettle/internal';
import { ModuleFailure, type TaskContext } from 'fettle/plugin';

export async function withLine<T>(context: TaskContext, work: (line: DeviceLine) => Promise<T>): Promise<T> {
  return (await context.session<DeviceSession>()).hold(async (access) => {
    if ('send' in access) return work(access);
    const { connection } = await context.connectionDetails();
    throw new ModuleFailure(`Connection type ${connection} is not valid for this module`, {}, 'use network_cli');
  });
}
