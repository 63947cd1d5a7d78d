import { type Script, sh } from '../session/script.ts';
import type { TaskContext } from './module.ts';
import { expandPath } from './options/expand-path.ts';

/** As it was written, with `~` and variables not expanded. */
export async function remoteTmpOf({ controller, hostTemplar }: TaskContext): Promise<string> {
  const own = await hostTemplar.settle(() => hostTemplar.variable('ansible_remote_tmp'));
  return typeof own === 'string' ? own : controller.settings.remoteTmp;
}

/** Where downloads and archives may be put on the host, best first. */
export async function scratchFolders(context: TaskContext): Promise<string[]> {
  const folders = [await remoteTmpOf(context), ...context.controller.settings.systemTmpdirs];
  return Promise.all(folders.map((folder) => expandPath(context.host, folder)));
}

/** Where a program may be put on the host, best first. */
export async function temporaryFolders(context: TaskContext): Promise<string[]> {
  return [...(await scratchFolders(context)), await expandPath(context.host, '~'), '/dev/shm'];
}

/**
 * Makes the empty file $fettle_script in a private folder, $fettle_dir, under the first of `folders` that exists and
 * allows it. The folder is removed at exit, unless the variable is emptied. `test -x` is false under a noexec mount.
 */
export const makeTemporaryFile = (name: string, folders: readonly string[], needsExec: boolean): Script => sh`
  fettle_dir=
  trap '[ -z "$fettle_dir" ] || rm -rf "$fettle_dir"' EXIT
  trap 'exit 143' HUP PIPE TERM
  for fettle_parent in ${folders}; do
    fettle_dir=$(mktemp -d "$fettle_parent/fettle.XXXXXXXX" 2>/dev/null) || continue
    fettle_script=$fettle_dir/${name}
    : >"$fettle_script" && chmod 700 "$fettle_script" && test ${needsExec ? '-x' : '-w'} "$fettle_script" && break
    rm -rf "$fettle_dir"
    fettle_dir=
  done
  [ -n "$fettle_dir" ] || { echo ${`none of ${folders.join(', ')} lets this user write and run a script`} >&2; exit 126; }`;
