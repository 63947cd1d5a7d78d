import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ansibleCoreFolder, ansiblePython, needsAnsibleCore } from '../../config/ansible-core.ts';
import { FettleError, messageOf } from '../../diagnostics/diagnostic.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { splitIntoLines } from '../../helpers/split-into-lines.ts';
import type { PluginFile } from '../../loader/plugin-files.ts';
import { withoutInherited } from '../../machine/inherited-descriptors.ts';
import { keepEnd } from '../../session/noise.ts';
import { fromPlain } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import type { List, Value } from '../../values/value.ts';
import { type ForeignProject, ownPython } from '../project.ts';
import { type Family, Worker } from './worker.ts';

/** A socket's whole path must fit in about a hundred bytes. */
const LONGEST_TMPDIR = 70;

const firsts = new WeakMap<ForeignProject, Promise<Worker>>();
const glued = new WeakMap<ForeignProject, Map<string, Promise<Worker>>>();

/** A new worker that has imported ansible-core and nothing else. It ends with the project, if it is not closed before. */
export async function startWorker(project: ForeignProject, label: string): Promise<Worker> {
  if (!ansibleCoreFolder(project.settings)) throw needsAnsibleCore(label);
  return (await getOrAdd(firsts, project, () => startAnsible(project))).fork(label);
}

/** A new worker in which ansible-core's loader has imported the plugin and read its options' documentation. */
export async function hostPlugin(
  project: ForeignProject,
  kind: string,
  file: PluginFile,
  load = 'fettle_core.load',
): Promise<Worker> {
  const label = `the ${kind} plugin ${file.path}`;
  if (!ansibleCoreFolder(project.settings)) throw needsAnsibleCore(label);
  const worker = await (await withGlue(project, load.slice(0, load.indexOf('.')))).fork(label);
  try {
    await worker.call(load, [describePlugin(kind, file), project.plugins.finder.folders()]);
    return worker;
  } catch (error) {
    worker.close();
    if (!(error instanceof FettleError)) throw error;
    const summary = `cannot load ${worker.label}: ${error.message}`;
    throw new FettleError({ code: 'bad-plugin', summary, hint: error.diagnostic.hint });
  }
}

/** The glue for a kind of plugin imports more of ansible-core, which is done once for all such plugins. */
export function withGlue(project: ForeignProject, module: string): Promise<Worker> {
  return getOrAdd(
    getOrAdd(glued, project, () => new Map()),
    module,
    async () => {
      const worker = await startWorker(project, 'ansible-core');
      await worker.call('fettle_core.preload', [module]);
      return worker;
    },
  );
}

/** What `fettle_core.get` takes. */
export function describePlugin(kind: string, { path, name, collection }: PluginFile): Value {
  return fromPlain({ kind, path, name: collection ? `${collection}.${name}` : name });
}

/** A new private folder. */
export const socketFolder = (): string =>
  mkdtempSync(join(tmpdir().length > LONGEST_TMPDIR ? '/tmp' : tmpdir(), 'fettle.'));

async function startAnsible(project: ForeignProject): Promise<Worker> {
  const { settings, collections } = project;
  const folder = socketFolder();
  const family = new Workers(project, ansiblePython(settings) ?? 'python3', folder);
  const first = await family.adopt('ansible-core', () => family.spawn());
  const setup = [ansibleCoreFolder(settings) ?? null, collections.roots(), settings.verbosity];
  const [, notPlugins] = (await first.call('fettle_core.start', setup)) as [string, List];
  family.notPlugins = notPlugins.map(str);
  return first;
}

/** Each worker connects to a socket in a private folder, and says who it is. */
class Workers implements Family {
  notPlugins: readonly string[] = [];
  readonly #expected = new Map<string, (socket: Socket, pid: number) => Worker>();
  readonly #living = new Set<Worker>();
  readonly #server = createServer((socket) => this.#greet(socket));
  #count = 0;

  constructor(
    readonly project: ForeignProject,
    readonly python: string,
    private readonly folder: string,
  ) {
    this.#server.listen(join(folder, 'socket')).unref();
    project.onClose(
      () => this.#close(),
      () => {
        for (const worker of this.#living) worker.interrupt();
      },
    );
  }

  adopt(label: string, start: (name: string) => Promise<unknown>): Promise<Worker> {
    const name = String(this.#count++);
    return new Promise<Worker>((resolve, reject) => {
      this.#server.ref();
      this.#expected.set(name, (socket, pid) => {
        const worker = new Worker(this, label, socket, pid, join(this.folder, name));
        this.#living.add(worker);
        socket.on('close', () => this.#living.delete(worker));
        resolve(worker);
        return worker;
      });
      start(name).catch(reject);
    }).finally(() => {
      this.#expected.delete(name);
      if (this.#expected.size === 0) this.#server.unref();
    });
  }

  /** Rejects when the first worker ends. */
  spawn(): Promise<never> {
    const { env, cwd, file } = this.project.settings.config;
    // Its own session keeps Ctrl-C from it.
    const child = spawn(this.python, [ownPython('hosted/fettle_worker.py'), this.folder], {
      // Ansible puts decrypted files in its temporary folder.
      env: { ...env, ANSIBLE_LOCAL_TEMP: this.folder, ...(file && { ANSIBLE_CONFIG: file.path }) },
      cwd,
      detached: true,
      stdio: withoutInherited('ignore', 'ignore', 'pipe'),
    });
    let said = '';
    child.stderr?.on('data', (chunk) => {
      said = keepEnd(said, chunk);
    });
    child.unref();
    if (child.stderr instanceof Socket) child.stderr.unref();
    return new Promise((_, reject) => {
      const end = (reason: string) =>
        reject(new FettleError({ code: 'no-python', summary: `cannot run ansible-core in ${this.python}: ${reason}` }));
      child.on('error', (error) => end(messageOf(error))).on('close', () => end(said.trim() || 'it ended'));
    });
  }

  #greet(socket: Socket): void {
    let worker: Worker | undefined;
    const onLine = (line: string) => {
      if (worker) return worker.receive(line);
      const [name, pid] = JSON.parse(line)[2];
      worker = this.#expected.get(name)?.(socket, pid);
    };
    socket.on('data', splitIntoLines(onLine)).on('error', () => {});
  }

  #close(): void {
    for (const worker of this.#living) worker.close();
    this.#server.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
