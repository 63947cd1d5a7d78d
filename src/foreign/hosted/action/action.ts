import { getOrAdd } from '../../../helpers/memoize.ts';
import type { PluginFile } from '../../../loader/plugin-files.ts';
import type { ActionContext, ActionPlugin } from '../../../plugin/action.ts';
import { DEVICE } from '../../../plugin/device.ts';
import type { HostingContext, InnerCalls } from '../../../plugin/inner-calls.ts';
import { takeAsides } from '../../../plugin/module-output.ts';
import { Unreachable } from '../../../session/host.ts';
import { needsRendering } from '../../../template/runtime/lazy.ts';
import { isTruthy } from '../../../values/compare.ts';
import { asWritten, Template } from '../../../values/deferred.ts';
import { fromPlain } from '../../../values/plain.ts';
import { str } from '../../../values/repr.ts';
import { type Dict, isDict, isList, Tuple, type Value } from '../../../values/value.ts';
import { PythonError } from '../../plugin-failure.ts';
import type { ForeignProject } from '../../project.ts';
import { resolved } from '../../values.ts';
import { describePlugin, hostPlugin } from '../ansible.ts';
import { callbackBeside } from '../callback/companions.ts';
import { ActionServices } from './services.ts';

/** Each call gets a process of its own, which is a copy of one that has loaded the plugin. */
export async function loadPythonAction(project: ForeignProject, file: PluginFile): Promise<ActionPlugin<Dict>> {
  const loaded = await hostPlugin(project, 'action', file, 'fettle_action.load');
  const warmed = new Map<string, Promise<Value>>();

  async function perform(args: Dict, context: ActionContext, calls: InnerCalls, device: Value): Promise<Dict> {
    const services = new ActionServices(project, context, calls);
    const surroundings = new Map([...calls.setting, ...(await surroundingsOf(project, context)), ['device', device]]);
    const keywords = resolved(calls.keywords, project.files);
    const task = [describePlugin('action', file), keywords, withTrust(project, args), surroundings];
    const worker = (await callbackBeside(project, file)?.fork(loaded.label)) ?? (await loaded.fork());
    try {
      const answer = (question: string, content: Value) => services.answer(question, content);
      const options = { answer, signal: context.signal, waits: device !== null };
      return adopt((await worker.call('fettle_action.run', task, options)) as Dict, context);
    } catch (error) {
      const isLost = error instanceof PythonError && error.families.includes('AnsibleConnectionFailure');
      throw isLost ? new Unreachable({ code: 'unreachable', summary: error.message }) : error;
    } finally {
      worker.close();
      await services.cleanUp();
    }
  }

  return {
    doc: `The Python action ${file.path}.`,
    judgesAsync: true,
    async run(args, context) {
      const calls = await (context as HostingContext).innerCalls();
      if ((await context.sessionKind()) !== DEVICE) return perform(args, context, calls, null);
      // A vendor's action runs its module in its own process, and importing that takes far longer than running it.
      const name = str(calls.keywords.get('action') ?? '');
      // ansible-core knows only the older of a collection's modules by their short names.
      const collections = [...calls.collections, ...(file.collection ? [file.collection] : [])];
      calls.keywords.set('collections', collections);
      await getOrAdd(warmed, name, () => loaded.call('fettle_action.import_module', [name, collections]));
      const { withDeviceSocket, describeDevice } = await import('../devices/socket.ts');
      return withDeviceSocket(project, context, name, async (path, access) =>
        perform(args, context, calls, await describeDevice(context, path, access)),
      );
    },
  };
}

/** An argument may be an expression, like those of `assert`. Ansible evaluates only those that the project's authors wrote. */
function withTrust(project: ForeignProject, value: Value): Value {
  if (typeof value === 'string')
    return !value.includes('{') && project.files.isAuthored(value) ? new Template(value) : value;
  if (isDict(value)) return new Map(Array.from(value, ([key, item]) => [key, withTrust(project, item)]));
  return isList(value) && !(value instanceof Tuple) ? value.map((item) => withTrust(project, item)) : value;
}

/** Its `connection` has the names of Ansible's PlayContext. */
async function surroundingsOf({ settings, plugins }: ForeignProject, context: ActionContext): Promise<Dict> {
  const { templar, searchPath } = context;
  const details = await context.connectionDetails();
  const [basedir, role, roleName] = await templar.settle(() =>
    ['playbook_dir', 'role_path', 'role_name'].map((name) => templar.variable(name) ?? null),
  );
  return fromPlain({
    basedir,
    searchPath,
    isWindows: (await context.sessionKind()) === 'powershell',
    folders: plugins.finder.folders(),
    role: role && [role, roleName ?? null],
    connection: {
      connection: details.connection,
      remote_addr: details.address,
      port: details.port,
      remote_user: details.user,
      connection_user: details.user,
      password: details.password,
      private_key_file: details.privateKeyFile,
      executable: details.executable,
      become: details.become !== undefined,
      become_method: details.become?.method,
      become_user: details.become?.user,
      timeout: settings.timeout,
    },
  });
}

/** Acts on the keys of a result that speak to Ansible's engine. */
function adopt(result: Dict, context: ActionContext): Dict {
  const part = (key: string) => {
    const value = result.get(key);
    return isDict(value) ? value : undefined;
  };
  const names = (value: Value | undefined) => (isList(value) ? value.map(str) : []);
  const [facts, stats, host] = ['ansible_facts', 'ansible_stats', 'add_host'].map(part);
  if (facts && needsRendering([facts])) {
    context.setVariables(facts, 'include_vars');
    result.set('ansible_facts', asWritten(facts));
  }
  if (stats && isDict(stats.get('data'))) {
    const how = {
      perHost: isTruthy(stats.get('per_host') ?? false),
      aggregate: isTruthy(stats.get('aggregate') ?? true),
    };
    context.setStats(stats.get('data') as Dict, how);
  }
  if (host) {
    const variables = host.get('host_vars');
    const name = str(host.get('host_name') ?? '');
    if (context.inventory.addHost(name, names(host.get('groups')), isDict(variables) ? variables : new Map()))
      result.set('changed', true);
  }
  const group = result.get('add_group');
  const parents = names(result.get('parent_groups') ?? ['all']);
  if (group && context.inventory.addToGroup(context.hostName, str(group), parents)) result.set('changed', true);
  if (result.get('_ansible_no_log')) context.hideResult();
  if (result.get('_ansible_verbose_always')) context.show('always');
  for (const key of result.keys()) if (str(key).startsWith('_ansible_')) result.delete(key);
  return takeAsides(result, context);
}
