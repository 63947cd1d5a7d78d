import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, normalize } from 'node:path';
import type { TaskContext } from '../../../plugin/module.ts';
import { expandPath } from '../../../plugin/options/expand-path.ts';
import { remoteTmpOf } from '../../../plugin/temporary-folder.ts';
import { sh } from '../../../session/script.ts';
import { keepFolder } from '../../host-copy.ts';

/**
 * An action's temporary folder on the host. It is made, and files are sent to it, only once something there is told
 * of it. Most actions transfer a file just to have it copied, and then the host needs only to be read.
 */
export class StagedFiles {
  #folder: string | undefined;
  #kept: Promise<() => Promise<void>> | undefined;
  #local: string | undefined;
  readonly #unsent = new Map<string, { bytes: Buffer; isRunnable: boolean }>();

  constructor(private readonly context: TaskContext) {}

  async folder(): Promise<string> {
    const { host, controller } = this.context;
    const { become } = await this.context.connectionDetails();
    // Such a user often has no home.
    const shared = become && become.user !== 'root' && controller.settings.systemTmpdirs[0];
    const parent = await expandPath(host, shared || (await remoteTmpOf(this.context)));
    this.#folder ??= join(parent, `ansible-tmp-${randomUUID()}`);
    return `${this.#folder}/`;
  }

  /** False for a path that has to be written at once. */
  add(path: string, bytes: Buffer): boolean {
    if (this.#kept || dirname(normalize(path)) !== this.#folder) return false;
    this.#unsent.set(normalize(path), { bytes, isRunnable: false });
    return true;
  }

  async makeRunnable(paths: readonly string[]): Promise<void> {
    for (const path of paths.map(normalize)) {
      const file = this.#unsent.get(path);
      if (file) file.isRunnable = true;
      else if (path !== `${this.#folder}/` && path !== this.#folder)
        await this.context.host.apply([sh`chmod u+x ${path}`]);
    }
  }

  /** A private copy, called `name`, of a file that has not been sent. */
  async onController(path: string, name: string): Promise<string | undefined> {
    const file = this.#unsent.get(normalize(path));
    if (!file) return undefined;
    this.#local ??= await mkdtemp(join(tmpdir(), 'fettle.'));
    await writeFile(join(this.#local, name), file.bytes);
    return join(this.#local, name);
  }

  /** Whether `text` names the folder. */
  async sendIfNamedIn(text: string): Promise<boolean> {
    if (!this.#folder || !text.includes(this.#folder)) return false;
    this.#kept ??= keepFolder(this.context, this.#folder);
    await this.#kept;
    const steps = Array.from(this.#unsent, ([path, { bytes, isRunnable }]) =>
      sh`cat >${path} && chmod ${isRunnable ? 'u+x' : 'u+r'} ${path}`.withInput(bytes),
    );
    this.#unsent.clear();
    if (steps.length > 0) await this.context.host.apply(steps);
    return true;
  }

  async remove(): Promise<void> {
    if (this.#local) await rm(this.#local, { recursive: true, force: true });
    // The action has heard of a failure to make it.
    await this.#kept?.then(
      (end) => end(),
      () => {},
    );
  }
}
