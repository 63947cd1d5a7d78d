// What net_get and net_put share.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { str, type TaskContext } from 'fettle/plugin';

export const protocol = {
  type: 'str',
  choices: ['scp', 'sftp'],
  default: 'scp',
  doc: 'How the file is copied. The device must have that server turned on.',
} as const;

/** The folder of the task's role, or else of the playbook. */
export async function homeOf({ templar }: TaskContext): Promise<string> {
  return str((await templar.settle(() => templar.variable('role_path') ?? templar.variable('playbook_dir'))) ?? '.');
}

export async function withPrivateFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'fettle.'));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}

/** Undefined if the file is missing. */
export async function checksumOf(path: string): Promise<string | undefined> {
  if (!existsSync(path)) return undefined;
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}
