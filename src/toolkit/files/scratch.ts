import type { TaskContext } from '../../plugin/module.ts';
import { scratchFolders } from '../../plugin/temporary-folder.ts';
import type { Host } from '../../session/host.ts';
import { awaitEndOfTask, type Input, sh } from '../../session/script.ts';
import { operand } from './paths.ts';

/** Removes the folder if the session ends first, as it does when the controller is killed or the link is cut. */
const WATCHER = sh`trap '' HUP PIPE TERM; trap 'kill -KILL $!; exit' USR1; trap 'rm -rf "$folder"' EXIT
${awaitEndOfTask}`;

/**
 * In the first of the arguments that allows it. Only the first is created, and not in a home that is missing or is another
 * user's, as under `sudo -E`: its owner could not use it afterwards.
 */
// shellcheck disable=SC3067 # Every shell that fettle runs on has -O.
const MAKE_FOLDER = sh`if [ ! -d "$1" ] && { [ "\${1#"$HOME"/}" = "$1" ] || [ -O "$HOME" ]; }; then (umask 077; exec mkdir -p "$1"); fi
for parent do folder=$(mktemp -d "$parent/fettle-XXXXXXXXXX") && break; done
[ -n "$folder" ] || exit 1`;

type Parents = () => readonly string[] | Promise<readonly string[]>;

/** A private folder on the host for the length of a task. It costs nothing until it is first used. */
export class Scratch {
  #folder: Promise<{ path: string; watcher: string }> | undefined;
  #count = 0;

  private constructor(
    private readonly host: Host,
    private readonly parents: Parents,
  ) {}

  /** Under `remote_tmp`, or else one of `system_tmpdirs`. */
  static forTask<T>(context: TaskContext, use: (scratch: Scratch) => Promise<T>): Promise<T> {
    return Scratch.with(context.host, () => scratchFolders(context), use);
  }

  /** The folder is made in the first of `parents` that allows it, and removed when `use` ends. */
  static async with<T>(host: Host, parents: Parents, use: (scratch: Scratch) => Promise<T>): Promise<T> {
    const scratch = new Scratch(host, parents);
    try {
      return await use(scratch);
    } finally {
      // A failure to tidy up must not hide the task's own outcome.
      await scratch.#folder
        ?.then(({ path, watcher }) => host.apply([sh`rm -rf ${path}; kill -USR1 ${watcher}`]))
        .catch(() => {});
    }
  }

  /** A path that is not in use yet. */
  async newPath(suffix = ''): Promise<string> {
    this.#folder ??= this.#makeFolder();
    const name = `${++this.#count}${suffix}`;
    return `${(await this.#folder).path}/${name}`;
  }

  async write(content: Input): Promise<string> {
    const path = await this.newPath();
    await this.host.apply([sh`exec cat >${path}`.withInput(content)]);
    return path;
  }

  async #makeFolder() {
    const parents = (await this.parents()).map(operand);
    // After any redirection but exec's, mksh keeps a copy of the old descriptor, and the reply would never end.
    const [made] = await this.host.apply([
      sh`set -- ${parents}; ${MAKE_FOLDER}
(exec </dev/null >/dev/null 2>&1; ${WATCHER}) &
printf '%s %s' $! "$folder"`,
    ]);
    const [watcher = '', ...path] = made?.stdout.split(' ') ?? [];
    return { path: path.join(' '), watcher };
  }
}
