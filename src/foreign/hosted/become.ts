import { dumpJson } from '../../formats/json/index.ts';
import type { PluginFile } from '../../loader/plugin-files.ts';
import type { HostedBecome } from '../../plugin/become.ts';
import type { JudgedEscalation } from '../../session/login.ts';
import { fromPlain } from '../../values/plain.ts';
import type { List } from '../../values/value.ts';
import type { ForeignProject } from '../project.ts';
import { describePlugin, hostPlugin } from './ansible.ts';

type Traits = [variables: string[], userVariables: string[], usualUser: string | null];
type Built = [line: string, onTerminal: boolean, password: string | null];

/** Ansible gives most methods a terminal unasked, so their plugins do not say that they need one. */
const WANTS_TERMINAL = /\btty|terminal/i;

export async function loadPythonBecome(project: ForeignProject, file: PluginFile): Promise<HostedBecome> {
  const plugin = describePlugin('become', file);
  const worker = await hostPlugin(project, 'become', file);
  // Stopping a task's command takes a new login.
  worker.outlastsInterrupt = true;
  const [names, userNames, usualUser] = (await worker.call('fettle_become.traits', [plugin])) as Traits;
  let count = 0;

  async function escalate(given: List, argv: readonly string[]): Promise<JudgedEscalation> {
    const login = ++count;
    const built = await worker.call('fettle_become.build', [login, plugin, ...given, [...argv]]);
    const [line, onTerminal, password] = built as Built;
    project.secrets.add(password);
    return {
      argv: ['/bin/sh', '-c', line],
      onTerminal,
      password: password ?? undefined,
      judge: (said) => worker.call('fettle_become.judge', [login, said]) as ReturnType<JudgedEscalation['judge']>,
      forget: () => void worker.call('fettle_become.forget', [login]).catch(() => {}),
    };
  }

  return {
    doc: `Written in Python: ${file.path}`,
    prepareHosted(variables, keywords) {
      const given = [fromPlain(keywords), variables.values(names)];
      const key = file.path + dumpJson(given);
      const user = variables.text(...userNames) ?? keywords.become_user ?? usualUser ?? '';
      return { key, user, isJudged: true, needsTerminal: WANTS_TERMINAL, escalate: (argv) => escalate(given, argv) };
    },
  };
}
