import type { Host } from '../../session/host.ts';
import { awaitEndOfTask, type Input, sh } from '../../session/script.ts';
import { operand } from './paths.ts';

/** Removes the folder if the session ends first, as it does when the controller is killed or the link is cut. */
const WATCHER = sh`trap '' HUP PIPE TERM; trap 'kill -KILL $!; exit' USR1; trap 'rm -rf "$folder"' EXIT
${awaitEndOfTask}`;

/** A private folder on the host for the length of a task. It costs nothing until it is first used. */
export class Scratch {
  #folder: Promise<{ path: string; watcher: string }> | undefined;
  #count = 0;

  private constructor(
    private readonly host: Host,
    private readonly parent: string | undefined,
  ) {}

  /** The folder is made in `parent`, or where the host keeps temporary files, and removed when `use` ends. */
  static async with<T>(host: Host, parent: string | undefined, use: (scratch: Scratch) => Promise<T>): Promise<T> {
    const scratch = new Scratch(host, parent);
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
    // /tmp is often small, and in memory.
    const usual = sh`parent=\${TMPDIR:-/var/tmp}; [ -w "$parent" ] || parent=/tmp`;
    const choose = this.parent ? sh`parent=${operand(this.parent)}` : usual;
    // After any redirection but exec's, mksh keeps a copy of the old descriptor, and the reply would never end.
    const [made] = await this.host.apply([
      sh`${choose}; folder=$(mktemp -d "$parent/fettle-XXXXXXXXXX") || exit
(exec </dev/null >/dev/null 2>&1; ${WATCHER}) &
printf '%s %s' $! "$folder"`,
    ]);
    const [watcher = '', ...path] = made?.stdout.split(' ') ?? [];
    return { path: path.join(' '), watcher };
  }
}
