import { mkdir, readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { formatEpoch, writeAtomically } from 'fettle/internal';
import type { TaskContext } from 'fettle/plugin';
import { homeOf } from './files.ts';

interface BackupPlace {
  readonly filename?: string;
  readonly dir_path?: string;
}

/** Keeps a device's configuration on the controller. A file that has it already is left alone. */
export async function backUp(configuration: string, place: BackupPlace | undefined, context: TaskContext) {
  const { filename, dir_path } = place ?? {};
  const { hostName, controller } = context;
  const [date, time] = formatEpoch('%Y-%m-%d %H:%M:%S', Date.now() / 1000).split(' ');
  const folder = dir_path ? controller.settings.config.path(dir_path) : join(await homeOf(context), 'backup');
  const name = filename || `${hostName}_config.${date}@${time}`;
  const path = resolve(folder, name);
  const changed = (await readFile(path, 'utf8').catch(() => undefined)) !== configuration;
  if (changed) {
    context.beforeWriting(path);
    await mkdir(dirname(path), { recursive: true });
    writeAtomically(path, configuration);
  }
  const naming = !filename && { filename: name, shortname: join(folder, `${hostName}_config`) };
  return { changed, backup_path: path, date, time, ...naming };
}
