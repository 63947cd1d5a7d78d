// Logins that fettle cannot make itself are left to Ansible's own plugins; fettle_wsman.py is the other side.
import { getOrAdd, type HostedPython, messageOf } from 'fettle/internal';
import { type ConnectContext, FettleError, parseJson } from 'fettle/plugin';
import type { PythonLogin, WinRmDestination } from './destination.ts';
import { cannotConnect } from './errors.ts';
import { type Answer, type Lane, LONGEST_IDLE_MS, type Service } from './lane.ts';

/** A Python plugin that takes a minute over one call is reported as stuck. */
const LONGEST_POLL_SECONDS = 45;

/** By the plugin's name: a process that has imported it, for all hosts. */
const createLoaded = () => new Map<string, Promise<HostedPython>>();

export async function pythonService(
  { operationTimeout, timeout }: WinRmDestination,
  login: PythonLogin,
  context: ConnectContext,
): Promise<Service> {
  let prepared: HostedPython | undefined;
  try {
    const loaded = await getOrAdd(context.shared(createLoaded), login.plugin, async () => {
      const python = await context.startPython(`Ansible's ${login.plugin} connection`);
      await python.call('fettle_wsman.load', [login.plugin]);
      return python;
    });
    const parent = await loaded.fork();
    prepared = parent;
    parent.outlastsInterrupt = true;
    const url = await parent.call('fettle_wsman.prepare', [login.plugin, parseJson(login.variables)], context);
    const polling = Math.min(operationTimeout, LONGEST_POLL_SECONDS);
    return {
      url: String(url),
      operationTimeout: polling,
      readTimeout: timeout,
      openLane: () => new PythonLane(parent, login),
      close: () => parent.close(),
    };
  } catch (error) {
    prepared?.close();
    throw explain(error, login);
  }
}

/** One process, with one session of Python's requests. */
class PythonLane implements Lane {
  readonly #closing = new AbortController();
  #python?: HostedPython;
  #lastUsed = 0;

  constructor(
    private readonly parent: HostedPython,
    private readonly login: PythonLogin,
  ) {}

  async exchange(envelope: string, seconds: number): Promise<Answer> {
    try {
      if (Date.now() - this.#lastUsed > LONGEST_IDLE_MS) this.#hangUp();
      this.#closing.signal.throwIfAborted();
      this.#python ??= await this.parent.fork();
      this.#closing.signal.throwIfAborted();
      this.#python.outlastsInterrupt = true;
      const [status, text] = (await this.#python.call('fettle_wsman.exchange', [envelope, seconds])) as [
        number,
        string,
      ];
      this.#lastUsed = Date.now();
      return { status, text };
    } catch (error) {
      this.#hangUp();
      throw explain(error, this.login);
    }
  }

  close(): void {
    this.#closing.abort();
    this.#hangUp();
  }

  #hangUp(): void {
    this.#python?.close();
    this.#python = undefined;
  }
}

function explain(error: unknown, { kind }: PythonLogin): FettleError {
  const isLink = (error as { families?: string[] }).families?.includes('RequestException');
  const hint = error instanceof FettleError ? error.diagnostic.hint : undefined;
  // A place inside the libraries is of no use to the reader.
  const advice = hint?.startsWith('at ') ? undefined : hint;
  return cannotConnect(isLink ? 'connection-failed' : 'login-denied', `${kind}: ${messageOf(error)}`, advice);
}
