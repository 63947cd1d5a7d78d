import { ModuleFailure, type TaskContext } from '../plugin/module.ts';
import { makeTemporaryFile, temporaryFolders } from '../plugin/temporary-folder.ts';
import { sh } from '../session/script.ts';
import { splitIntoLines } from './lines.ts';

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

export interface Loan {
  readonly path: string;
  end(): Promise<void>;
}

/** Puts the bytes in a private file on the host. A shell stays with it, to remove it however the task or link ends. */
export async function lendToHost(context: TaskContext, name: string, bytes: Buffer): Promise<Loan> {
  const script = sh`
    ${makeTemporaryFile(name, await temporaryFolders(context), false)}
    [ ${bytes.length} = 0 ] || head -c ${bytes.length} >"$fettle_script" || exit
    printf '%s\n' "$fettle_dir"
    read -r fettle_done`;
  // Loans of tasks that wait for their turn would take all the channels of a shared link.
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
  keeper.stdin.write(bytes);
  const folder = await new Promise<string>((resolve, reject) => {
    keeper.stdout.on('data', splitIntoLines(resolve));
    void keeper.ended.then((said) => reject(new ModuleFailure(`could not send ${name} to the host: ${said.trim()}`)));
  });
  return { path: `${folder}/${name}`, end };
}
