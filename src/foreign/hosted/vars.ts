import { ExitCode, FettleError } from '../../diagnostics/diagnostic.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import type { PluginFile } from '../../loader/plugin-files.ts';
import type { VarsPlugin } from '../../plugin/vars.ts';
import type { Dict, List } from '../../values/value.ts';
import { PythonError, pluginFailure } from '../plugin-failure.ts';
import type { ForeignProject } from '../project.ts';
import { describePlugin, hostPlugin } from './ansible.ts';
import { openListingOf } from './inventory.ts';

/** A failure is kept for whoever needs the variables: a run may lack the key to those of hosts that it leaves out. */
type Answer = [variables: Dict, failure: Dict | null];

const keyOf = ({ kind, name }: { kind: string; name: string }) => `${kind} ${name}`;

/** As in Ansible, a run that a plugin's crash ends has another exit code than one that the plugin itself ends. */
function withExitCode(error: FettleError): FettleError {
  const isCrash = error instanceof PythonError && !error.families.includes('AnsibleError');
  return isCrash ? new FettleError(error.diagnostic, ExitCode.unexpected) : error;
}

export async function loadPythonVars(project: ForeignProject, file: PluginFile): Promise<VarsPlugin> {
  const worker = await hostPlugin(project, 'vars', file);
  const plugin = describePlugin('vars', file);
  const { signal } = project.settings.config;
  const [requiresEnabled, stage] = (await worker.call('fettle_vars.describe', [plugin])) as [
    boolean,
    VarsPlugin['stage'],
  ];
  const answers = new Map<string, Map<string, Answer>>();
  return {
    doc: `The Python vars plugin ${file.path}.`,
    requiresEnabled,
    stage,
    async prepare(folder, targets, inventory) {
      const known = getOrAdd(answers, folder, () => new Map<string, Answer>());
      const fresh = targets.filter((target) => !known.has(keyOf(target)));
      if (fresh.length === 0) return;
      const args = [plugin, folder, openListingOf(project, inventory), fresh.map(({ kind, name }) => [kind, name])];
      const replies = (await worker.call('fettle_vars.read', args, { signal })) as List;
      for (const [index, target] of fresh.entries()) known.set(keyOf(target), replies[index] as Answer);
    },
    open: (folder) => (target) => {
      const [variables, failure] = answers.get(folder)?.get(keyOf(target)) ?? [];
      if (failure) throw withExitCode(pluginFailure(failure, "ansible-core's Python"));
      return variables?.size ? [variables] : [];
    },
  };
}
