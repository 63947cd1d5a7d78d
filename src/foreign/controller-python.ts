import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { closeSync, constants, openSync, readSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { dirname } from 'node:path';
import { ansibleCoreFolder, ansiblePython } from '../config/ansible-core.ts';
import { FettleError, messageOf } from '../diagnostics/diagnostic.ts';
import { dumpJson } from '../formats/json/index.ts';
import { splitIntoLines } from '../helpers/split-into-lines.ts';
import { withoutInherited } from '../machine/inherited-descriptors.ts';
import { keepEnd } from '../session/noise.ts';
import { isUndefinedVariable } from '../template/model/undefined.ts';
import { fromPlain } from '../values/plain.ts';
import type { List, Value } from '../values/value.ts';
import { receive } from './messages.ts';
import { type ForeignProject, ownPython } from './project.ts';
import { tag } from './values.ts';

/** Gives a running plugin something that it asks for, already tagged. */
export type Answerer = (question: string, content: Value) => Value | Promise<Value>;

interface Call {
  readonly kind: 'load' | 'call' | 'lookup';
  readonly answer: Answerer;
  hasAsked?: boolean;
  outcome?: { readonly value: Value } | { readonly error: unknown };
  onOutcome?(): void;
}

/** The call was still waiting for its turn when another one crashed Python. */
export class NotBegun extends Error {}

/** A render waits this long in place. Suspending it for each of a loop's quick calls would take quadratic time. */
const PATIENCE_MS = 25;
const POLL_MS = 2;

/** The Python that runs a project's filter, test and lookup plugins. It holds the process open only during a call. */
export class ControllerPython {
  hasCrashed = false;
  readonly #calls = new Map<number, Call>();
  readonly #buffer = Buffer.alloc(1 << 16);
  readonly #nap = new Int32Array(new SharedArrayBuffer(4));
  readonly #feed = splitIntoLines((line) => this.#receive(line));
  #count = 0;
  #poller: NodeJS.Timeout | undefined;
  #ending: Error | undefined;

  static async start(project: ForeignProject): Promise<ControllerPython> {
    const { settings, collections } = project;
    const core = ansibleCoreFolder(settings);
    const python = ansiblePython(settings) ?? 'python3';
    const { env, cwd } = settings.config;
    // Its own process group keeps Ctrl-C from it, and lets what its plugins start be ended with it.
    const child = spawn(python, ['-B', ownPython('controller/fettle_plugins.py')], {
      env,
      cwd,
      detached: true,
      stdio: withoutInherited('pipe', 'pipe', 'pipe'),
    });
    let said = '';
    child.stderr.on('data', (chunk) => {
      said = keepEnd(said, chunk);
    });
    child.stdin.on('error', () => {});
    const ended = new Promise<string>((end) => {
      child.on('error', (error) => end(messageOf(error))).on('close', () => end(said.trim() || 'it ended'));
      child.on('exit', () => setTimeout(end, 200, said.trim() || 'it ended').unref());
    });
    const path = await Promise.race([repliesPath(child), ended.then((reason) => pythonEnded(python, reason))]);
    if (typeof path !== 'string') throw path;
    const replies = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    rmSync(dirname(path), { recursive: true });
    const started = new ControllerPython(project, child, replies);
    void ended.then((reason) => started.#crash(reason));
    const [library, version, verbosity] = [ownPython('library'), settings.ansibleVersion, settings.verbosity];
    const setup = fromPlain({ core: core ?? null, collections: collections.roots(), library, version, verbosity });
    started.#send('setup', 0, tag(setup));
    return started;
  }

  private constructor(
    private readonly project: ForeignProject,
    private readonly child: ChildProcessWithoutNullStreams,
    private readonly replies: number,
  ) {
    child.unref();
    for (const stream of child.stdio) if (stream instanceof Socket) stream.unref();
    project.onClose(() => this.#close());
  }

  /** The result itself when it comes quickly. It throws, or rejects with, the plugin's failure. */
  call(kind: Call['kind'], args: List, answer: Answerer = () => null): Value | Promise<Value> {
    if (this.#ending) throw this.#ending;
    const content = tag(args);
    const call: Call = { kind, answer };
    const number = ++this.#count;
    const isNext = kind === 'call' && [...this.#calls.values()].every((other) => other.kind === 'lookup');
    this.#calls.set(number, call);
    this.#send(kind, number, content);
    if (isNext) this.#waitInPlace(call);
    if (call.outcome) return resultOf(call);
    this.#poller ??= setInterval(() => this.#poll(), POLL_MS);
    return new Promise<void>((resolve) => {
      call.onOutcome = resolve;
    }).then(() => resultOf(call));
  }

  #waitInPlace(call: Call): void {
    const deadline = performance.now() + PATIENCE_MS;
    // What has not been written yet leaves only when the event loop runs.
    while (!call.outcome && !call.hasAsked && this.child.stdin.writableLength === 0 && performance.now() < deadline) {
      if (!this.#read()) Atomics.wait(this.#nap, 0, 0, 0.02);
    }
  }

  #poll(): void {
    while (this.#calls.size > 0 && this.#read());
    if (this.#calls.size > 0) return;
    clearInterval(this.#poller);
    this.#poller = undefined;
  }

  /** Whether there was anything. */
  #read(): boolean {
    let size = 0;
    try {
      size = readSync(this.replies, this.#buffer);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    }
    this.#feed(this.#buffer.subarray(0, size));
    return size > 0;
  }

  #send(kind: string, number: number, content: Value): void {
    this.child.stdin.write(`${dumpJson([kind, number, content])}\n`);
  }

  #receive(line: string): void {
    receive(line, {
      project: this.project,
      python: this.child.spawnfile,
      resolve: (number, value) => this.#finish(number, { value }),
      reject: (number, error) => this.#finish(number, { error }),
      answer: (number, question, content) => this.#answer(number, question, content),
    });
  }

  async #answer(number: number, question: string, content: Value): Promise<void> {
    const call = this.#calls.get(number);
    if (!call) return;
    call.hasAsked = true;
    try {
      // Not at once: this may be the middle of another render.
      this.#send('answer', number, await Promise.resolve().then(() => call.answer(question, content)));
    } catch (error) {
      this.#send('refusal', number, [isUndefinedVariable(error), messageOf(error)]);
    }
  }

  #finish(number: number, outcome: Call['outcome']): void {
    const call = this.#calls.get(number);
    this.#calls.delete(number);
    if (!call) return;
    call.outcome = outcome;
    call.onOutcome?.();
  }

  #crash(said: string): void {
    if (this.#ending) return;
    this.#poll();
    this.hasCrashed = true;
    const [, ...waiting] = [...this.#calls].filter(([, { kind, hasAsked }]) => kind !== 'lookup' && !hasAsked);
    for (const [number] of waiting) this.#finish(number, { error: new NotBegun() });
    // Python's faulthandler writes the innermost call first.
    const place = /File "(\/.*_plugins\/.*|\/.*\/plugins\/.*)", line (\d+)/.exec(said)?.slice(1).join(':');
    const summary = `the Python that ran a filter, test or lookup ended unexpectedly${place ? '' : `: ${said}`}`;
    this.#end(new FettleError({ code: 'python-plugin-failed', summary, hint: place && `at ${place}` }));
  }

  #end(error: Error): void {
    if (this.#ending) return;
    this.#ending = error;
    closeSync(this.replies);
    for (const number of this.#calls.keys()) this.#finish(number, { error });
  }

  #close(): void {
    this.child.stdin.end();
    this.#end(pythonEnded(this.child.spawnfile, 'the run is over'));
  }
}

function resultOf({ outcome }: Call): Value {
  if (outcome && 'error' in outcome) throw outcome.error;
  return outcome?.value ?? null;
}

function repliesPath({ stdout }: ChildProcessWithoutNullStreams): Promise<string> {
  return new Promise((resolve) => {
    stdout.on(
      'data',
      splitIntoLines((line) => line.startsWith('{"replies": ') && resolve(JSON.parse(line).replies)),
    );
  });
}

function pythonEnded(python: string, reason: string): FettleError {
  const summary = `Python plugins need ${python} on the controller, and it is not running: ${reason}`;
  return new FettleError({ code: 'no-python', summary });
}
