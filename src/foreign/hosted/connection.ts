import { messageOf } from '../../diagnostics/diagnostic.ts';
import { parseJson } from '../../formats/json/index.ts';
import type { PluginFile } from '../../loader/plugin-files.ts';
import type { ConnectContext, ConnectionPlugin } from '../../plugin/connection.ts';
import { type Courier, RelayConnection, Undelivered } from '../../session/relay/relay.ts';
import { bytesToText } from '../../text/bytes.ts';
import type { List, Value } from '../../values/value.ts';
import { PythonError } from '../plugin-failure.ts';
import type { ForeignProject } from '../project.ts';
import { describePlugin, hostPlugin } from './ansible.ts';
import { type PythonDestination, pythonDestination } from './destination.ts';
import type { Worker } from './worker.ts';

/** None of the relay's commands waits for more than a moment, however long a task takes. */
const LONGEST_COMMAND_SECONDS = 120;

export async function loadPythonConnection(
  project: ForeignProject,
  file: PluginFile,
): Promise<ConnectionPlugin<PythonDestination>> {
  const plugin = describePlugin('connection', file);
  const loaded = await hostPlugin(project, 'connection', file);
  const [names, isPersistent] = (await loaded.call('fettle_connection.traits', [plugin])) as [string[], boolean];
  if (isPersistent) return (await import('./persistent-connection.ts')).persistentConnection(loaded, file, names);
  return {
    doc: `Written in Python: ${file.path}`,
    destination: (target, controller) => pythonDestination(target, controller, names),
    async connect({ given }: PythonDestination, { signal }: ConnectContext) {
      const worker = await loaded.fork();
      worker.outlastsInterrupt = true;
      const courier = new PythonCourier(worker, [plugin, ...(parseJson(given) as List)]);
      const giveUp = () => void courier.close();
      signal.addEventListener('abort', giveUp);
      try {
        await courier.open();
        return await RelayConnection.start(courier);
      } finally {
        signal.removeEventListener('abort', giveUp);
      }
    },
  };
}

/** One instance of the plugin, in a process of its own. */
class PythonCourier implements Courier {
  #opened: Promise<unknown> | undefined;
  #running: AbortController | undefined;

  constructor(
    private readonly worker: Worker,
    private readonly opening: List,
  ) {}

  /** As in Ansible, a plugin that cannot be set up fails the task. Any other trouble makes the host unreachable. */
  async open(): Promise<void> {
    this.#opened = this.#call('start', this.opening);
    await this.#opened.catch(async (error: unknown) => {
      if (!(error instanceof PythonError) || error.families.includes('AnsibleConnectionFailure')) return;
      await this.close();
      throw error;
    });
  }

  async run(script: string, folder?: string): Promise<{ stdout: string; stderr: string }> {
    await this.#opened;
    const command = await this.#call('prepare', [script, folder ?? null]).catch((error) => {
      throw new Undelivered(messageOf(error), { cause: error });
    });
    const [stdout, stderr] = (await this.#call('run', command as List)) as [Uint8Array, Uint8Array];
    return { stdout: bytesToText(stdout).replaceAll('\r', ''), stderr: bytesToText(stderr) };
  }

  async close(): Promise<void> {
    if (this.#running) return this.#running.abort(new Error(`${this.worker.label} was stopped`));
    // The host's work is done, or has failed for a reason of its own.
    await this.#call('close', []).catch(() => {});
    this.worker.close();
  }

  async #call(name: string, args: List): Promise<Value> {
    const running = new AbortController();
    const giveUp = () =>
      running.abort(new Error(`${this.worker.label} took over ${LONGEST_COMMAND_SECONDS} s to run a short command`));
    const timer = setTimeout(giveUp, LONGEST_COMMAND_SECONDS * 1000);
    this.#running = running;
    return this.worker.call(`fettle_connection.${name}`, args, { signal: running.signal }).finally(() => {
      clearTimeout(timer);
      this.#running = undefined;
    });
  }
}
