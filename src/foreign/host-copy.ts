import { dirname } from 'node:path';
import { splitIntoLines } from '../helpers/split-into-lines.ts';
import { ModuleFailure, type TaskContext } from '../plugin/module.ts';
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

/** Makes a private folder on the host. A shell stays with it, to remove it however the task or link ends. */
export async function keepFolder(context: TaskContext, folder: string): Promise<() => Promise<void>> {
  const script = sh`
    fettle_dir=${folder}
    (umask 077 && mkdir -p ${dirname(folder)} && mkdir "$fettle_dir") || exit
    trap 'rm -rf "$fettle_dir"' EXIT
    trap 'exit 143' HUP PIPE TERM
    echo made
    read -r fettle_done`;
  // The shells of tasks that wait for their turn would take all the channels of a shared link.
  await context.host.awaitTurn();
  const keeper = await context.host.spawn(script, new Map());
  const release = keeper.hold();
  const end = async () => {
    context.signal.removeEventListener('abort', end);
    // A terminal would not pass on the end of its input.
    if (!keeper.hasEnded) keeper.stdin.write('\n');
    release();
    await keeper.close();
  };
  context.signal.addEventListener('abort', end);
  await new Promise<string>((resolve, reject) => {
    keeper.stdout.on('data', splitIntoLines(resolve));
    void keeper.ended.then((said) => reject(new ModuleFailure(`could not make ${folder} on the host: ${said.trim()}`)));
  });
  return end;
}
