import { coreName, DEVICE } from 'fettle/internal';
import { type Dict, defineModule, defineOptions, isDict, str, type TaskContext, type Value } from 'fettle/plugin';
import { appendOnce, mergeDicts } from '../../filter/shared/merge.ts';
import { type SetupArgs, setup, setupOptions } from './setup.ts';

const MERGING = { recursive: true, list_merge: appendOnce };

async function factModules({ templar, controller }: TaskContext): Promise<readonly string[]> {
  const chosen = await templar.settle(() => templar.variable('ansible_facts_modules'));
  return chosen ? [chosen].flat().flatMap((names) => str(names).split(/\s*,\s*/)) : controller.settings.factsModules;
}

/** The platforms whose facts Ansible gathers with a module named after them. Other devices get the controller's. */
const HAS_FACTS_MODULE = /(^|\.)(asa|eos|exos|frr|ios|iosxr|ironware|junos|nxos|slxos|voss|vyos)$/;

type Args = Omit<SetupArgs, 'gather_subset'> & Partial<SetupArgs>;

async function factsFrom(name: string, given: Args, context: TaskContext): Promise<Value | undefined> {
  const { hostTemplar } = context;
  if (name === 'smart' && (await context.sessionKind()) === DEVICE) {
    const platform = str((await hostTemplar.settle(() => hostTemplar.variable('ansible_network_os'))) ?? '');
    if (HAS_FACTS_MODULE.test(platform)) {
      context.show('never');
      const { gather_subset } = given;
      return (await context.runModule(`${platform}_facts`, { gather_subset })).get('ansible_facts');
    }
  }
  const args = { ...given, gather_subset: given.gather_subset ?? ['all'] };
  if (name !== 'smart' && coreName(name) !== 'setup') return (await context.runModule(name, {})).get('ansible_facts');
  const facts = ['posix', 'powershell'].includes(await context.sessionKind()) ? await setup(args, context) : undefined;
  if (facts) return facts;
  const { gather_subset, gather_timeout, filter, fact_path } = args;
  const result = await context.runModule('ansible.builtin.setup', { gather_subset, gather_timeout, filter, fact_path });
  return result.get('ansible_facts');
}

export default defineModule({
  doc: 'Gathers facts with the modules of the `facts_modules` setting, which is `setup` by default.',
  options: defineOptions({
    ...setupOptions,
    gather_subset: {
      type: 'list',
      elements: 'str',
      doc: `${setupOptions.gather_subset.doc} The default is \`all\`, or for a network device that of its module.`,
    },
    parallel: {
      type: 'bool',
      doc: 'Whether several fact modules run at once.',
      noEffect: 'They always run in order, and later facts are merged over earlier ones.',
    },
  }),
  async: 'detaches',
  runsOn: 'any',
  supportsCheck: true,
  async run(args, context) {
    let facts: Dict = new Map();
    for (const name of await factModules(context)) {
      const found = await factsFrom(name, args, context);
      if (isDict(found)) facts = facts.size === 0 ? found : mergeDicts(facts, found, MERGING);
    }
    // By this, smart gathering knows that the host has its facts. A `setup` task may have asked for only a few.
    return { ansible_facts: facts.set('_ansible_facts_gathered', true) };
  },
});
