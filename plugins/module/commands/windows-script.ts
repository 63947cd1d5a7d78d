import { inspectWindowsPaths, powerShellFile, type WindowsSession, windowsFolder } from 'fettle/internal';
import type { TaskContext } from 'fettle/plugin';

export async function existsOnWindows(path: string, context: TaskContext): Promise<boolean> {
  const [state] = await inspectWindowsPaths(await context.session(), path, [{ name: '' }]);
  return state !== 'missing';
}

type WindowsScript = {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly chdir?: string;
  /** As in Ansible, these two are PowerShell code. */
  readonly executable: string;
  readonly arguments: string;
};

export async function runOnWindows(script: WindowsScript, context: TaskContext) {
  const session = await context.session<WindowsSession>();
  const given = { ...script, parent: await windowsFolder(context, 'remote_tmp') };
  const answer = await session.attempt({ code: powerShellFile('script', import.meta.dirname), given, isAlone: true });
  const [rc = answer.exitCode, stdout = '', stderr = ''] = answer.fields.map(String);
  return { rc: Number(rc), stdout: answer.stdout + stdout, stderr: answer.stderr + stderr };
}
