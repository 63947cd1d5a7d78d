import { parseJson } from '../../formats/json/index.ts';
import type { PluginFile } from '../../loader/plugin-files.ts';
import { Lock } from '../../pacing/lock.ts';
import type { CustomConnectionPlugin, SessionUse, SharedSession } from '../../plugin/connection.ts';
import { DEVICE, type DeviceApi, type DeviceSession } from '../../plugin/device.ts';
import { Unsupported } from '../../plugin/fallback.ts';
import { ModuleFailure } from '../../plugin/module.ts';
import { fromPlain } from '../../values/plain.ts';
import { str } from '../../values/repr.ts';
import type { List, Value } from '../../values/value.ts';
import { PythonError } from '../plugin-failure.ts';
import { describePlugin } from './ansible.ts';
import { type PythonDestination, pythonDestination } from './destination.ts';
import type { Worker } from './worker.ts';

/** Tasks that differ only in these share a connection. */
const OF_ONE_TASK = /timeout|become|log_messages|import_modules/;
/** A plugin's own timeout gives the better message, so it gets to come first. */
const GRACE_SECONDS = 1;
const CLOSING_SECONDS = 10;

/** A plugin such as netconf or httpapi, of which each device has one instance in a process of its own. */
export function persistentConnection(
  loaded: Worker,
  file: PluginFile,
  variables: readonly string[],
): CustomConnectionPlugin<PythonDestination> {
  const plugin = describePlugin('connection', file);
  const ofLogin = ['ansible_network_os', ...variables.filter((name) => !OF_ONE_TASK.test(name))];
  return {
    doc: `Written in Python: ${file.path}`,
    sessionKind: DEVICE,
    becomes: true,
    destination: (target, controller) => pythonDestination(target, controller, ofLogin),
    connectionDetails: () => ({ connection: [file.collection, file.name].filter(Boolean).join('.') }),
    connect: async ({ given }) => new PersistentSession(loaded, [plugin, ...(parseJson(given) as List)]),
  };
}

class PersistentSession implements SharedSession {
  readonly #lock = new Lock();
  #worker: Worker | undefined;

  constructor(
    private readonly loaded: Worker,
    private readonly opening: List,
  ) {}

  forTask(use: SessionUse): DeviceSession {
    return {
      hold: (work) => this.#lock.hold(use.task, use.signal, () => work(this.#access(use))),
      run: () => Promise.reject(new Unsupported(`${this.loaded.label} has no command line`, 'use network_cli')),
      close: () => this.close(),
    };
  }

  close(): Promise<void> {
    return this.#lock.hold(this, undefined, () => this.#logOut());
  }

  #access(use: SessionUse): DeviceApi {
    /** Begun once only: after a timeout, a module's next request must not go to a new session that lacks its locks. */
    let begun: Promise<Worker> | undefined;
    let seconds = 0;
    const begin = async () => {
      if (!this.#worker || this.#worker.hasEnded) this.#worker = await this.loaded.fork();
      const worker = this.#worker;
      worker.outlastsInterrupt = true;
      const answer = (_: string, names: Value) => use.read((variables) => variables.values(names as string[]));
      const become = fromPlain({
        become: !!use.become,
        become_method: use.become?.method,
        become_pass: use.become?.password,
      });
      seconds = Number(
        await worker.call('fettle_persistent.begin', [...this.opening, become], { answer, signal: use.signal }),
      );
      return worker;
    };
    const call = async (name: string, args: List) => {
      begun ??= begin();
      const worker = await begun;
      use.onRoundTrip();
      const [result = null, next] = (await within(seconds, use.signal, worker, name, args)) as List;
      seconds = Number(next);
      return result;
    };
    return {
      answer: async (request) => str(await call('handle', [request])),
      logIn: async () => void (await call('log_in', [])),
      logOut: () => {
        begun = undefined;
        return this.#logOut();
      },
    };
  }

  async #logOut(): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    // The device's work is done, or has failed for a reason of its own.
    if (worker) await within(CLOSING_SECONDS, undefined, worker, 'close', []).catch(() => {});
    worker?.close();
  }
}

async function within(seconds: number, outer: AbortSignal | undefined, worker: Worker, name: string, args: List) {
  const limit = new AbortController();
  const late = () => limit.abort(new ModuleFailure(`command timeout triggered, timeout value is ${seconds} secs.`));
  const timer = setTimeout(late, (seconds + GRACE_SECONDS) * 1000);
  const signal = outer ? AbortSignal.any([outer, limit.signal]) : limit.signal;
  try {
    return await worker.call(`fettle_persistent.${name}`, args, { signal, waits: true });
  } catch (error) {
    throw error instanceof PythonError ? new ModuleFailure(error.message, {}, error.diagnostic.hint) : error;
  } finally {
    clearTimeout(timer);
  }
}
