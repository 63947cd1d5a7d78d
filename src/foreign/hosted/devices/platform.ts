import { FettleError } from '../../../diagnostics/diagnostic.ts';
import { getOrAdd } from '../../../helpers/memoize.ts';
import { type DeviceLine, type FileTransfer, questionsOf } from '../../../plugin/device.ts';
import type { Pattern, SendOptions } from '../../../plugin/terminal.ts';
import { fromPlain, toPlain } from '../../../values/plain.ts';
import { compileRegex, type Regex, type RegexFlags } from '../../../values/regex/index.ts';
import { str } from '../../../values/repr.ts';
import type { List, Value } from '../../../values/value.ts';
import type { ForeignProject } from '../../project.ts';
import { withGlue } from '../ansible.ts';
import type { Worker } from '../worker.ts';

export type PythonPattern = readonly [string, RegexFlags];
export const patternsOf = (patterns: readonly PythonPattern[]): Regex[] =>
  patterns.map(([source, flags]) => compileRegex(source, flags));

/** What `Connection.send` of fettle_platform.py asks with. */
interface Sending extends Omit<SendOptions, 'questions' | 'prompts' | 'errors'> {
  readonly command: string | null;
  readonly asked: string[];
  readonly answers: string[];
  readonly prompts: PythonPattern[];
  readonly errors: PythonPattern[];
}

const platforms = new WeakMap<ForeignProject, Platforms>();
export const platformsOf = (project: ForeignProject): Platforms =>
  getOrAdd(platforms, project, () => new Platforms(project));

/**
 * Runs vendors' terminal and cliconf plugins. Any idle worker serves any device, since what a plugin remembers of a
 * device is kept here between calls. So there are only as many workers as calls at a time.
 */
class Platforms {
  readonly #idle: Worker[] = [];
  readonly #memories = new WeakMap<DeviceLine['device'], Map<string, Value>>();
  readonly #imported = new Map<string, Promise<Value>>();

  constructor(private readonly project: ForeignProject) {}

  /** Imports a platform's plugins in the process that the workers are copies of. */
  async call(name: string, args: List): Promise<Value> {
    const first = await withGlue(this.project, 'fettle_platform');
    return first.call(`fettle_platform.${name}`, [this.project.plugins.finder.folders(), ...args]);
  }

  /** `plugin` is a name for ansible-core's loader of that kind, and `work` a function of fettle_platform.py. */
  async serve(
    line: DeviceLine,
    kind: 'terminal' | 'cliconf',
    plugin: string,
    work: string,
    args: List,
  ): Promise<Value> {
    const variables = (await getOrAdd(this.#imported, `${kind} ${plugin}`, () =>
      this.call('load', [kind, plugin]),
    )) as string[];
    const memory = getOrAdd(this.#memories, line.device, () => new Map<string, Value>());
    const values = await line.use.read((host) => host.values(variables));
    const subject = [kind, plugin, memory.get(kind) ?? null, values, this.project.plugins.finder.folders()];
    const worker =
      this.#idle.pop() ?? (await (await withGlue(this.project, 'fettle_platform')).fork("a device's plugins"));
    try {
      const options = {
        signal: line.use.signal,
        answer: (question: string, content: Value) => answer(line, question, content),
      };
      const [result = null, remembered = null] = (await worker.call(
        'fettle_platform.serve',
        [subject, work, args],
        options,
      )) as List;
      memory.set(kind, remembered);
      return result;
    } finally {
      if (!worker.hasEnded) this.#idle.push(worker);
    }
  }
}

async function answer(line: DeviceLine, question: string, content: Value): Promise<Value | undefined> {
  try {
    switch (question) {
      case 'send':
        return await send(line, toPlain(content) as unknown as Sending);
      case 'transfer':
        return void (await line.transfer(toPlain(content) as unknown as FileTransfer));
      case 'prompt':
        await line.logIn();
        return line.prompt;
      case 'connected':
        return line.isLoggedIn;
      case 'options':
        return fromPlain(line.options);
      case 'patience':
        line.commandTimeout = Number(str(content));
        return undefined;
      default:
        return void (await line.logOut());
    }
  } catch (error) {
    // Only the message reaches the module.
    const hint = error instanceof FettleError && error.diagnostic.hint;
    throw hint ? new Error(`${error.message}\n${hint}`) : error;
  }
}

function send(line: DeviceLine, { command, asked, answers, ...given }: Sending): Promise<string> {
  const [prompts, errors]: Pattern[][] = [given.prompts, given.errors].map(patternsOf);
  const options = { ...given, prompts, errors, questions: questionsOf(asked, answers, given.answersAll) };
  return command === null ? line.receive(options) : line.send(command, options);
}
