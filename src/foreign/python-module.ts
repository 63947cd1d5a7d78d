import { ansibleCoreFolder, ansiblePython } from '../config/ansible-core.ts';
import { dumpJson, tryParseJson } from '../formats/json/index.ts';
import type { PluginFile } from '../loader/plugin-files.ts';
import { DEVICE } from '../plugin/device.ts';
import { ModuleFailure, type RunModule, type TaskContext } from '../plugin/module.ts';
import { outputFields, readResult } from '../plugin/module-output.ts';
import { str } from '../values/repr.ts';
import { type Dict, isDict } from '../values/value.ts';
import { moduleArguments, UncheckedOptions } from './arguments.ts';
import { choosePython, namedPython, shebangOf } from './interpreter.ts';
import type { ForeignProject } from './project.ts';
import { type Bundle, PythonSources, pythonSource } from './sources.ts';
import { type PythonReply, runAsJob, runInPython } from './warm-python.ts';

const sourcesOf = new WeakMap<ForeignProject, PythonSources>();

/** An idle shell or Python of the user would make these fail. */
const CHANGES_ACCOUNTS = /\b(userdel|usermod|deluser)\b/;

/** It may drive a package manager through a library, or stop and start a service with a pause between. */
const TRANSACTS = /^\s*(import|from) (apt|apt_pkg|dnf|libdnf5|yum|rpm)\b|\brestart(ed)?\b|module_utils\.yumdnf/m;

/** Gives `work` the path of a socket that leads to the task's network device. `name` is the module's. */
export type ReachDevice = (
  context: TaskContext,
  name: string,
  work: (socket: string) => Promise<Dict>,
) => Promise<Dict>;

/** A module that is built on AnsibleModule. */
export function pythonModule(
  project: ForeignProject,
  file: PluginFile,
  text: string,
  reachDevice: ReachDevice,
): RunModule<Dict> {
  const sources = sourcesOf.get(project) ?? new PythonSources(project);
  sourcesOf.set(project, sources);
  const main = pythonSource(importName(file), file.path, text);
  const shebang = shebangOf(text);
  const changesAccounts = CHANGES_ACCOUNTS.test(text);
  const isCore = file.collection === undefined || file.collection === 'ansible.builtin';
  const name = isCore ? file.name : `${file.collection}.${file.name}`;
  const delicate = TRANSACTS.test(text) ? `the module ${name}` : undefined;

  /** With a device's `socket` it runs on the controller, in ansible-core's own Python. */
  async function runWith(args: Dict, context: TaskContext, socket?: string): Promise<Dict> {
    const { host, signal } = context;
    const choice = socket
      ? namedPython([ansiblePython(project.settings) ?? 'python3'])
      : await choosePython(shebang, context);
    const given = new Map([['ANSIBLE_MODULE_ARGS', await moduleArguments(name, args, context, { socket })]]);
    const bundle = () => (socket ? withUtilitiesPreloaded(sources.bundle(main)) : sources.bundle(main));
    const task = { bundle, arguments: dumpJson(given), respawned: false, delicate };
    if (changesAccounts) await host.renewSessions();
    if (context.async) {
      const output = await runAsJob(host, choice, task);
      const result = readResult(output, context);
      // Only a job's result has what the module itself wrote there.
      return output.stderr ? result.set('stderr', output.stderr) : result;
    }
    let reply = await runInPython(host, choice, task, signal);
    const report = readReport(reply, context);
    const [other, tmpdir] = [report.get('respawn'), report.get('tmpdir')];
    try {
      if (other) reply = await runInPython(host, namedPython([str(other)]), { ...task, respawned: true }, signal);
    } finally {
      if (tmpdir) await host.run({ argv: ['rm', '-rf', '--', str(tmpdir)] });
    }
    const crash = readReport(reply, context).get('crash');
    if (isDict(crash)) throw crashFailure(crash, reply, project);
    const result = readResult(reply, context);
    return choice.isDiscovered && !other ? withDiscovery(result, reply.python, context) : result;
  }

  return {
    doc: `The Python module ${file.path}.`,
    options: new UncheckedOptions(),
    needsPython: true,
    supportsCheck: true,
    async: 'detaches',
    async run(args, context) {
      if ((await context.sessionKind()) !== DEVICE) return runWith(args, context);
      return reachDevice(context, name, (socket) => runWith(args, context, socket));
    },
  };
}

/** A vendor's utilities take a second to import, and one Python serves all devices. */
function withUtilitiesPreloaded(bundle: Bundle): Bundle {
  const sent = new Set(bundle.sources.map(({ name }) => name));
  const utilities = bundle.main.imports.filter((name) => sent.has(name) && name.includes('.module_utils.'));
  return { ...bundle, preload: [...bundle.preload, ...utilities] };
}

function importName({ name, collection }: PluginFile): string {
  if (collection === undefined) return `ansible.legacy.${name.replaceAll('.', '_')}`;
  if (collection === 'ansible.builtin') return `ansible.modules.${name}`;
  return `ansible_collections.${collection}.plugins.modules.${name}`;
}

/** Takes note of the values of the module's no_log options. */
function readReport({ report }: PythonReply, { controller }: TaskContext): Dict {
  const parsed = tryParseJson(report);
  if (!isDict(parsed)) return new Map();
  controller.secrets.add(parsed.get('secrets') ?? null);
  return parsed;
}

function crashFailure(crash: Dict, reply: PythonReply, { settings }: ForeignProject): ModuleFailure {
  const [summary, traceback = '', missing = ''] = ['summary', 'traceback', 'missing'].map((key) =>
    str(crash.get(key) ?? ''),
  );
  const fields = { ...outputFields({ ...reply, stderr: reply.stderr + traceback }), exception: traceback };
  const [, path, line] = [...traceback.matchAll(/^ {2}File "(.*)", line (\d+)/gm)].at(-1) ?? [];
  const hint = missing
    ? adviceOnImport(missing, reply.python, ansibleCoreFolder(settings))
    : path && `at ${path}:${line}`;
  return new ModuleFailure(`the module crashed: ${summary}`, fields, hint);
}

function adviceOnImport(name: string, python: string, core: string | undefined): string {
  const [, collection] = /^ansible_collections\.(\w+\.\w+)/.exec(name) ?? [];
  if (collection)
    return `is ${collection} installed, and recent enough? fettle-galaxy collection install ${collection}`;
  if (!/^ansible(\.|$)/.test(name)) return `install it for ${python} on the host, or set ansible_python_interpreter`;
  return core
    ? `it is neither in a module_utils folder of the project nor in the ansible-core in ${core}`
    : "put it in module_utils/; if it is one of Ansible's own, install ansible-core on the controller";
}

/** Playbooks use this fact. Ansible gives it with the first result, and for a delegate not at all. */
function withDiscovery(result: Dict, python: string, { templar, hostTemplar }: TaskContext): Dict {
  const known = templar.scope.get('ansible_facts');
  if (templar !== hostTemplar || (isDict(known) && known.has('discovered_interpreter_python'))) return result;
  const facts = result.get('ansible_facts');
  return result.set(
    'ansible_facts',
    new Map([...(isDict(facts) ? facts : []), ['discovered_interpreter_python', python]]),
  );
}
