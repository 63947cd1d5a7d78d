import { readFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { memoize } from '../helpers/memoize.ts';
import { splitIntoLines } from '../helpers/split-into-lines.ts';
import { unlessItFails } from '../helpers/unless-it-fails.ts';
import { NoPython } from '../plugin/module.ts';
import { PRINTS_RESULT } from '../plugin/module-output.ts';
import { type Host, type Program, Unreachable } from '../session/host.ts';
import { sh } from '../session/script.ts';
import type { PythonChoice } from './interpreter.ts';
import { ownPython } from './project.ts';
import type { Bundle, PythonSource } from './sources.ts';

interface PythonTask {
  bundle(): Bundle;
  /** As JSON. */
  readonly arguments: string;
  readonly respawned: boolean;
  /** As in an Errand. */
  readonly delicate?: string;
}

export interface PythonReply {
  /** The interpreter's path. */
  readonly python: string;
  readonly rc: number;
  readonly stdout: string;
  readonly stderr: string;
  /** JSON, or nothing when the module was killed. */
  readonly report: string;
}

type Message = { readonly python: string; readonly task?: undefined } | ({ task: number; stale?: true } & PythonReply);

const REPLY_MARK = '\x1efettle ';
/** What a process reads as it starts, so that setting it in a fork would be too late. */
const READ_AT_START = /^(_*PYTHON|LD_|DYLD_|LC_|OPENSSL_|PYENV_|(LANG|LANGUAGE|HOME)$)/;
const SERVER_MODULES = ['fettle_sources', 'fettle_task', 'fettle_server'];
const JOB_MODULES = ['fettle_sources', 'fettle_task', 'fettle_job'];

const hostCode = (name: string) => readFileSync(ownPython(`host/${name}.py`), 'utf8');
const serverCode = memoize((names: string[]) =>
  Buffer.from(JSON.stringify(names.map((name) => [name, hostCode(name)]))),
);

/** Reads that many bytes of server from standard input, and runs the last of its modules. */
const bootstrap = (size: number) => `${hostCode('fettle_boot')}boot(${size})`;

const newPool = async () => new Map<string, Promise<WarmPython>>();

/** Runs a task in the host's Python for this user, interpreter and environment, which is started if need be. */
export async function runInPython(
  host: Host,
  choice: PythonChoice,
  task: PythonTask,
  signal: AbortSignal,
): Promise<PythonReply> {
  const atStart = [...host.environment].filter(
    ([name]) => READ_AT_START.test(name) || (name === 'PATH' && choice.usesPath),
  );
  const key = JSON.stringify([choice.command.text, atStart]);
  for (let attempt = 1; ; attempt++) {
    signal.throwIfAborted();
    const pool = await host.once(newPool);
    const known = pool.get(key);
    const starting = known ?? WarmPython.start(host, choice, new Map(atStart));
    pool.set(key, starting);
    const forget = () => pool.get(key) === starting && pool.delete(key);
    const started = starting.catch((error) => {
      forget();
      // Another task's attempt may fail for reasons of its own, such as its timeout.
      if (!known) throw error;
    });
    // The sources are gathered while Python starts.
    const [python] = await Promise.all([started, known ? undefined : nextTurn().then(task.bundle)]);
    // The first may have had to make way while the task waited for its turn.
    const reply = await python?.run(task, host, { isNew: !known && attempt > 1 });
    if (reply) return reply;
    forget();
  }
}

/** Runs an async task in a Python of its own, which the host detaches. */
export async function runAsJob(host: Host, choice: PythonChoice, { bundle: gather, ...task }: PythonTask) {
  const bundle = gather();
  const code = serverCode(JOB_MODULES);
  const start = bootstrap(code.length);
  const request = {
    ...task,
    module: bundle.main.name,
    sources: bundle.sources.map(sourceRow),
    environment: {},
    bootstrap: start,
  };
  const stdin = Buffer.concat([code, Buffer.from(JSON.stringify(request))]);
  const { rc, stdout, stderr } = await host.run(
    { argv: ['/bin/sh', '-c', sh`${choice.command} -c ${start}`.text], stdin },
    PRINTS_RESULT,
  );
  return { rc, stdout, stderr };
}

const sourceRow = ({ name, path, text, isPackage }: PythonSource) => [name, path, text, isPackage];

class WarmPython {
  readonly #sent = new Map<string, PythonSource>();
  readonly #running = new Map<number, (message: Message | Error) => void>();
  #count = 0;
  #isStale = false;
  #python: string | undefined;
  #noise = '';
  #ending: Error | undefined;

  static async start(host: Host, choice: PythonChoice, environment: ReadonlyMap<string, string>): Promise<WarmPython> {
    const code = serverCode(SERVER_MODULES);
    const program = await host.spawn(sh`${choice.command} -c ${bootstrap(code.length)}`, environment);
    program.stdin.write(code);
    return new WarmPython(program, choice);
  }

  private constructor(
    private readonly program: Program,
    private readonly choice: PythonChoice,
  ) {
    program.stdout.on(
      'data',
      splitIntoLines((line) => this.#receive(line)),
    );
    void program.ended.then((said) => {
      this.#ending = this.#whyEnded(said);
      for (const settle of this.#running.values()) settle(this.#ending);
    });
  }

  /** Undefined when nothing ran, because the host has changed since this Python started. */
  async run(
    { delicate, ...task }: PythonTask,
    host: Host,
    { isNew }: { isNew: boolean },
  ): Promise<PythonReply | undefined> {
    if (this.#isStale) return undefined;
    const number = this.#count++;
    const start = () => {
      const answer = new Promise<Message | Error>((resolve) => this.#running.set(number, resolve));
      this.#send({ task: number, ...this.#describe(task), environment: Object.fromEntries(host.environment) });
      return this.#ending ? Promise.resolve(this.#ending) : answer;
    };
    const errand = { start, stop: () => this.#send({ stop: number }), delicate };
    const message = await host.employ(this.program, errand).finally(() => this.#running.delete(number));
    if (this.#isStale && this.#running.size === 0) void this.program.close();
    // One that ends as it starts would do so again.
    if (!message && isNew && this.program.hasEnded) throw this.#whyEnded(await this.program.ended);
    if (message instanceof Error) throw message;
    return message?.task === undefined || message.stale ? undefined : { ...message, python: this.#python ?? '' };
  }

  #describe({ bundle: gather, ...rest }: PythonTask): object {
    const bundle = gather();
    const unsent = bundle.sources.filter((source) => this.#sent.get(source.name) !== source);
    for (const source of unsent) this.#sent.set(source.name, source);
    return {
      ...rest,
      module: bundle.main.name,
      sources: unsent.map(sourceRow),
      preload: unsent.length > 0 ? bundle.preload : [],
    };
  }

  #send(request: object): void {
    if (!this.program.hasEnded) this.program.stdin.write(`${JSON.stringify(request)}\n`);
  }

  #receive(line: string): void {
    const message =
      line.startsWith(REPLY_MARK) && unlessItFails<Message>(() => JSON.parse(line.slice(REPLY_MARK.length)));
    if (!message) this.#noise = `${this.#noise}${line}\n`.slice(-2000);
    else if (message.task === undefined) this.#python = message.python;
    else {
      this.#isStale ||= message.stale === true;
      this.#running.get(message.task)?.(message);
    }
  }

  #whyEnded(errors: string): Error {
    const said = (errors || this.#noise).trim();
    if (this.#python !== undefined) {
      const reason = said || 'it was killed, or the connection was closed';
      return new Unreachable({ code: 'python-lost', summary: `the Python on the host ended: ${reason}` });
    }
    return new NoPython(
      `${this.choice.description}, which this module needs on the host, could not be started${said && `: ${said}`}`,
      { module_stdout: '', module_stderr: said, rc: 127 },
      'install it first (the package modules need no Python), or name it in ansible_python_interpreter',
    );
  }
}
