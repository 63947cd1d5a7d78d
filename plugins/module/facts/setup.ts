import { clockOf, microsecondsNow } from 'fettle/internal';
import {
  type ArgsOf,
  type Dict,
  defineModule,
  defineOptions,
  fnmatch,
  isDict,
  str,
  type TaskContext,
  Unsupported,
} from 'fettle/plugin';
import { gather } from './gather.ts';

export const setupOptions = {
  gather_subset: {
    type: 'list',
    elements: 'str',
    default: ['all'],
    doc: 'The groups of facts to add to the minimal ones, such as `network`. A `!` before a name leaves that group out.',
  },
  gather_timeout: { type: 'int', default: 10, doc: 'Seconds to wait for the size of a remote file system.' },
  filter: { type: 'list', elements: 'str', default: [], doc: 'Shell patterns for the names of the facts to keep.' },
  fact_path: {
    type: 'path',
    default: '/etc/ansible/facts.d',
    doc: 'The folder on the host whose `*.fact` files become `ansible_local`.',
  },
} as const;

const options = defineOptions(setupOptions);

export type SetupArgs = ArgsOf<typeof options>;

const DISCOVERED = 'discovered_interpreter_python';

/** A pattern may leave out the prefix. */
function keepMatching(facts: Dict, patterns: readonly string[]): Dict {
  if (patterns.length === 0 || patterns.includes('')) return facts;
  const both = patterns.flatMap((pattern) => [pattern, `ansible_${pattern}`]);
  return new Map([...facts].filter(([name]) => both.some((pattern) => fnmatch(str(name), pattern))));
}

/** Undefined when it is to be discovered. */
async function chosenPython({ hostTemplar, controller: { settings } }: TaskContext): Promise<string | undefined> {
  const variable = await hostTemplar.settle(() => hostTemplar.variable('ansible_python_interpreter'));
  const chosen = str(variable ?? settings.interpreterPython);
  return chosen.startsWith('auto') ? undefined : chosen.replace(/^\/usr\/bin\/env +/, '');
}

/** As in Ansible, no filter leaves this fact out, and a delegate's Python does not become the host's. */
function discovery(facts: Dict, { templar, hostTemplar }: TaskContext): Dict {
  const python = facts.get('ansible_python');
  const known = templar.scope.get('ansible_facts');
  const isNew = templar === hostTemplar && !(isDict(known) && known.has(DISCOVERED));
  return new Map(isNew && isDict(python) ? [[DISCOVERED, python.get('executable') ?? null]] : []);
}

async function windowsFacts({ gather_subset, gather_timeout, fact_path, filter }: SetupArgs, context: TaskContext) {
  const given = {
    gather_subset,
    gather_timeout,
    fact_path: fact_path === setupOptions.fact_path.default ? undefined : fact_path,
  };
  const facts = (await context.runModule('ansible.windows.setup', given)).get('ansible_facts');
  return keepMatching(isDict(facts) ? facts : new Map(), filter);
}

/** Undefined if fettle cannot gather the facts of the host's kernel. */
export async function setup(args: SetupArgs, context: TaskContext): Promise<Dict | undefined> {
  context.show('never');
  if ((await context.sessionKind()) === 'powershell') return windowsFacts(args, context);
  const subsets = args.gather_subset.length > 0 ? args.gather_subset.map((name) => name.trim()) : ['all'];
  const python = await chosenPython(context);
  const request = {
    factPath: args.fact_path,
    timeout: args.gather_timeout,
    interpreters: python === undefined ? context.controller.settings.interpreterPythonFallback : [python],
  };
  const askedAt = microsecondsNow();
  const facts = await gather(context.host, subsets, request, (message) => context.warn(message));
  if (!facts) return undefined;
  const now = facts.get('ansible_date_time') ?? null;
  if (isDict(now)) (await clockOf(context.host)).learn(`${now.get('epoch')} ${now.get('tz_offset')}`, askedAt);
  const kept = keepMatching(facts.set('gather_subset', subsets).set('module_setup', true), args.filter);
  if (python === undefined) for (const [name, value] of discovery(facts, context)) kept.set(name, value);
  return kept;
}

export default defineModule({
  doc: 'Gathers facts about the host.',
  options,
  runsOn: ['posix', 'powershell'],
  async: 'detaches',
  fallback: { when: 'on systems other than Linux, macOS and the BSDs' },
  supportsCheck: true,
  async run(args, context) {
    const facts = await setup(args, context);
    if (!facts) throw new Unsupported(`fettle cannot gather the facts of ${(await context.host.system()).kernel}`);
    return { ansible_facts: facts };
  },
});
