import { Options, type PlainObject, type Problem } from 'fettle/internal';
import { type Dict, defineModule, fromPlain, isDict, ModuleFailure, str, type TaskContext } from 'fettle/plugin';

interface Args {
  readonly use: string;
  readonly others: Dict;
}

/** All but `use` is for the package manager's module, which checks it. */
class ForwardedOptions extends Options<Args> {
  override parse(args: Dict | PlainObject): Args {
    const others = new Map(isDict(args) ? args : fromPlain(args));
    const use = str(others.get('use') ?? 'auto');
    others.delete('use');
    return { use, others };
  }

  override validate() {
    return { values: {}, problems: [] };
  }

  override checkNames(): Problem[] {
    return [];
  }
}

const options = new ForwardedOptions({
  name: { type: 'raw', required: true, doc: "The packages, in the manager's own notation." },
  state: { type: 'str', required: true, doc: "present, absent, or another state of the manager's module." },
  use: {
    type: 'str',
    default: 'auto',
    doc: 'The module to use, such as apt. The default is the variable ansible_package_use, or else the fact pkg_mgr.',
  },
});

/** For a host without facts. Kept for each connection, so that it is right for a delegate too. */
const detection = async (): Promise<{ manager?: string }> => ({});

async function managerOf(use: string, context: TaskContext): Promise<string> {
  const { hostTemplar, host } = context;
  const chosen = use === 'auto' ? await hostTemplar.settle(() => hostTemplar.variable('ansible_package_use')) : use;
  if (chosen && chosen !== 'auto') return str(chosen);
  const facts = await hostTemplar.settle(() => hostTemplar.variable('ansible_facts'));
  const gathered = isDict(facts) ? facts.get('pkg_mgr') : undefined;
  if (typeof gathered === 'string' && gathered !== 'unknown') return gathered;
  const known = await host.once(detection);
  known.manager ??= await detect(context);
  return known.manager;
}

async function detect(context: TaskContext): Promise<string> {
  const result = await context.runModule('ansible.builtin.setup', { gather_subset: ['!all', '!min', 'pkg_mgr'] });
  const facts = result.get('ansible_facts');
  const manager = isDict(facts) ? facts.get('ansible_pkg_mgr') : undefined;
  if (typeof manager === 'string' && manager !== 'unknown') return manager;
  throw new ModuleFailure('Could not detect a package manager.', {}, 'name its module with "use"');
}

export default defineModule({
  doc: "Installs and removes packages with the host's own package manager, whose module takes any further options.",
  async: 'detaches',
  options,
  readsAhead: true,
  supportsCheck: true,
  async run({ use, others }, context) {
    const manager = await managerOf(use, context);
    if (/(^|\.)package$/.test(manager)) throw new ModuleFailure('package cannot use itself as the package manager');
    return context.runModule(manager, others);
  },
});
