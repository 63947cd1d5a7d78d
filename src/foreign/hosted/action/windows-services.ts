import { readFile, writeFile } from 'node:fs/promises';
import { ModuleFailure, type TaskContext } from '../../../plugin/module.ts';
import { type WindowsSession, windowsFolder } from '../../../plugin/windows-session.ts';
import { checksumOf } from '../../../toolkit/files/checksum.ts';
import { makeWindowsFolder, readWindowsFile, writeWindowsFiles } from '../../../toolkit/windows/files.ts';
import { str } from '../../../values/repr.ts';
import type { List } from '../../../values/value.ts';

/** What a Python action does to a Windows host, other than run modules. */
export class WindowsServices {
  #folder: ReturnType<typeof makeWindowsFolder> | undefined;

  constructor(private readonly context: TaskContext) {}

  async work(work: string, [first = null, second = null]: List): Promise<unknown> {
    const { context } = this;
    const session = await context.session<WindowsSession>();
    switch (work) {
      case 'command': {
        const reply = await session.run(str(first), context.signal, second instanceof Uint8Array ? second : undefined);
        return [reply.rc, reply.stdoutBytes, reply.stderrBytes];
      }
      case 'put': {
        const bytes = await readFile(str(first));
        const file = { name: '', size: bytes.length, checksum: checksumOf(bytes), open: () => bytes };
        return void (await writeWindowsFiles(session, unquoted(second), { files: [file] }));
      }
      case 'fetch': {
        context.beforeWriting(str(second));
        const file = await readWindowsFile(session, unquoted(first));
        if (typeof file === 'string') throw new ModuleFailure(`cannot fetch ${str(first)}: it is ${file}`);
        return writeFile(str(second), file.chunks());
      }
      case 'folder':
        this.#folder ??= makeWindowsFolder(session, await windowsFolder(context, 'remote_tmp'));
        return (await this.#folder).path;
      case 'runnable':
        return undefined;
      case 'expand':
        return str(first).replace('~', '%USERPROFILE%');
      default:
        return session.disconnect();
    }
  }

  /** The action has heard of a failure to make the folder, and the host may be restarting by now. */
  async cleanUp(): Promise<void> {
    await this.#folder?.then((folder) => folder.remove()).catch(() => {});
  }
}

/** Older versions of Ansible's shell plugin put quotes around the paths that they join. */
const unquoted = (path: List[number]) => str(path).replace(/^'(.*)'$/, '$1');
