import { ansibleCoreFolder, needsAnsibleCore } from '../../../config/ansible-core.ts';
import type { PluginFile } from '../../../loader/plugin-files.ts';
import { type DeviceLine, type HostedTerminal, questionsOf } from '../../../plugin/device.ts';
import { ModuleFailure } from '../../../plugin/module.ts';
import type { CommandLine } from '../../../plugin/terminal.ts';
import { toPlain } from '../../../values/plain.ts';
import type { List, Value } from '../../../values/value.ts';
import { PythonError } from '../../plugin-failure.ts';
import type { ForeignProject } from '../../project.ts';
import { describePlugin } from '../ansible.ts';
import { type PythonPattern, patternsOf, platformsOf } from './platform.ts';

/** What `describe` of fettle_platform.py gives. */
interface Description {
  readonly name: string;
  readonly prompts: PythonPattern[];
  readonly errors: PythonPattern[];
  readonly noise: PythonPattern[];
  readonly asked: string[];
  readonly answers: string[];
  readonly newline: boolean;
  /** The methods that it has its own version of. */
  readonly hooks: string[];
}

/** Its patterns are matched on the controller, and Python runs only for its hooks. */
export async function loadPythonTerminal(project: ForeignProject, file: PluginFile): Promise<HostedTerminal> {
  if (!ansibleCoreFolder(project.settings)) throw needsAnsibleCore(`the terminal plugin ${file.path}`);
  const platforms = platformsOf(project);
  const described = toPlain(
    await platforms.call('describe', [describePlugin('terminal', file)]),
  ) as unknown as Description;
  const noise = patternsOf(described.noise);
  const invoke = (line: CommandLine, kind: 'terminal' | 'cliconf', method: string, keywords: Value = new Map()) => {
    const args: List = [method, keywords];
    return platforms.serve(line as DeviceLine, kind, described.name, 'invoke', args).catch((error: unknown) => {
      throw error instanceof PythonError ? new ModuleFailure(error.message, {}, error.diagnostic.hint) : error;
    });
  };
  const hook = (method: string) =>
    described.hooks.includes(method)
      ? (line: CommandLine, password?: string) =>
          invoke(line, 'terminal', method, new Map(method === 'on_become' ? [['passwd', password ?? null]] : []))
      : undefined;
  return {
    doc: `Written in Python: ${file.path}`,
    prompts: patternsOf(described.prompts),
    errors: patternsOf(described.errors),
    greeting: { questions: questionsOf(described.asked, described.answers), newline: described.newline },
    clean: (text) => noise.reduce((cleaner, pattern) => pattern.sub('', cleaner), text),
    open: hook('on_open_shell'),
    become: hook('on_become'),
    unbecome: hook('on_unbecome'),
    close: hook('on_close_shell'),
    leaveConfiguration: (line) => invoke(line, 'cliconf', 'set_cli_prompt_context'),
    callCliconf: (line, method, keywords) => invoke(line, 'cliconf', method, keywords),
  };
}
