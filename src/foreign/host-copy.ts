import type { TaskContext } from '../plugin/module.ts';
import { makeTemporaryFile, temporaryFolders } from '../plugin/temporary-folder.ts';
import { sh } from '../session/script.ts';

/** Puts the bytes in a new private folder on the host, as `name`. Gives the folder, which the caller must remove. */
export async function copyToHost(
  context: TaskContext,
  name: string,
  bytes: Buffer,
  needsExec = false,
): Promise<string> {
  const script = sh`
    ${makeTemporaryFile(name, await temporaryFolders(context), needsExec)}
    cat >"$fettle_script" && printf %s "$fettle_dir" && fettle_dir=`;
  return context.host.query(script.withInput(bytes));
}
