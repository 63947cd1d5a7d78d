import { coreName } from 'fettle/internal';
import { type Dict, defineModule, defineOptions, isDict, str, type TaskContext, type Value } from 'fettle/plugin';
import { appendOnce, mergeDicts } from '../../filter/shared/merge.ts';
import { type SetupArgs, setup, setupOptions } from './setup.ts';

const MERGING = { recursive: true, list_merge: appendOnce };

async function factModules({ templar, controller }: TaskContext): Promise<readonly string[]> {
  const chosen = await templar.settle(() => templar.variable('ansible_facts_modules'));
  return chosen ? [chosen].flat().flatMap((names) => str(names).split(/\s*,\s*/)) : controller.settings.factsModules;
}

async function factsFrom(name: string, args: SetupArgs, context: TaskContext): Promise<Value | undefined> {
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
    return { ansible_facts: facts };
  },
});
