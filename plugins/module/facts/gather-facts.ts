import { type Dict, defineModule, defineOptions, isDict, str, type TaskContext } from 'fettle/plugin';
import { setup, setupOptions } from './setup.ts';

const SETUP = /^(smart|(ansible\.(builtin|legacy)\.)?setup)$/;

async function factModules({ templar, controller }: TaskContext): Promise<readonly string[]> {
  const chosen = await templar.settle(() => templar.variable('ansible_facts_modules'));
  return chosen ? [chosen].flat().flatMap((names) => str(names).split(/\s*,\s*/)) : controller.settings.factsModules;
}

export default defineModule({
  doc: 'Gathers facts with the modules of the `facts_modules` setting, which is `setup` by default.',
  options: defineOptions({
    ...setupOptions,
    parallel: {
      type: 'bool',
      doc: 'Whether several fact modules run at once.',
      noEffect: 'They always run in order, so a later one wins.',
    },
  }),
  supportsCheck: true,
  async run(args, context) {
    const facts: Dict = new Map();
    for (const name of await factModules(context)) {
      const found = SETUP.test(name)
        ? await setup(args, context)
        : (await context.runModule(name, {})).get('ansible_facts');
      if (isDict(found)) for (const [key, value] of found) facts.set(key, value);
    }
    return { ansible_facts: facts };
  },
});
