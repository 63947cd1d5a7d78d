import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { ModuleFailure, messageOf } from 'fettle/plugin';

const run = promisify(execFile);

/** On a controller with SELinux, gives a new file the label of the one that it will replace. Node has no call for it. */
export async function keepLocalLabel(old: string, replacement: string): Promise<void> {
  if (!existsSync('/sys/fs/selinux/enforce') || !existsSync('/etc/selinux/config')) return;
  try {
    const [wanted = '', given] = (await run('stat', ['-c', '%C', '--', old, replacement])).stdout.split('\n');
    if (wanted !== given) await run('chcon', ['--', wanted, replacement]);
  } catch (error) {
    throw new ModuleFailure(`cannot keep the SELinux label of ${old} on the controller: ${messageOf(error).trim()}`);
  }
}
