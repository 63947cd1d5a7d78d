import { coreName, DEVICE, follows, parseBoolean } from 'fettle/internal';
import {
  type Dict,
  defineModule,
  defineOptions,
  isDict,
  ModuleFailure,
  str,
  type TaskContext,
  type Value,
} from 'fettle/plugin';
import { appendOnce, mergeDicts } from '../../filter/shared/merge.ts';
import { type SetupArgs, setup, setupOptions } from './setup.ts';

const MERGING = { recursive: true, list_merge: appendOnce };

async function factModules({ templar, controller }: TaskContext): Promise<readonly string[]> {
  const chosen = await templar.settle(() => templar.variable('ansible_facts_modules'));
  return chosen ? [chosen].flat().flatMap((names) => str(names).split(/\s*,\s*/)) : controller.settings.factsModules;
}

/** The platforms whose facts Ansible gathers with a module named after them. Other devices get the controller's. */
const HAS_FACTS_MODULE = /(^|\.)(asa|eos|exos|frr|ios|iosxr|ironware|junos|nxos|slxos|voss|vyos)$/;

type Args = Omit<SetupArgs, 'gather_subset' | 'gather_timeout'> & Partial<SetupArgs> & { readonly parallel?: boolean };

const isSetup = (name: string) => name === 'smart' || coreName(name) === 'setup';

const platformOf = async ({ hostTemplar }: TaskContext) =>
  hostTemplar.settle(() => hostTemplar.variable('ansible_network_os'));

/** `smart` alone does not take a host that is marked as a network platform for an ordinary one. */
async function requireFactsModule(context: TaskContext): Promise<void> {
  const platform = await platformOf(context);
  if (!platform || HAS_FACTS_MODULE.test(str(platform)) || (await context.sessionKind()) === DEVICE) return;
  if (follows(context.controller.settings, 'setupForAnyPlatform')) return;
  throw new ModuleFailure(
    `No fact modules available for the network OS ${str(platform)}`,
    {},
    'name one, such as setup, in ansible_facts_modules, or set gather_facts to false',
  );
}

async function factsFrom(name: string, given: Args, context: TaskContext, alongside?: { timeout?: number }) {
  if (!isSetup(name)) return (await context.runModule(name, {}, alongside)).get('ansible_facts');
  const kind = await context.sessionKind();
  const platform = name === 'smart' && (await platformOf(context));
  if (platform && HAS_FACTS_MODULE.test(str(platform))) {
    context.show('never');
    const args = kind === DEVICE ? { gather_subset: given.gather_subset } : {};
    return (await context.runModule(`${str(platform)}_facts`, args)).get('ansible_facts');
  }
  const { gather_subset = ['all'], gather_timeout = setupOptions.gather_timeout.default, filter, fact_path } = given;
  const args = { gather_subset, gather_timeout, filter, fact_path };
  const facts = ['posix', 'powershell'].includes(kind) ? await setup(args, context) : undefined;
  return facts ?? (await context.runModule('ansible.builtin.setup', args)).get('ansible_facts');
}

async function runsInParallel(names: readonly string[], { parallel }: Args, context: TaskContext): Promise<boolean> {
  const { templar } = context;
  const chosen = parallel ?? (await templar.settle(() => templar.variable('ansible_facts_parallel')));
  const isWanted = parseBoolean(chosen ?? names.length > 1);
  return isWanted === true && !context.async && (await context.sessionKind()) === 'posix';
}

/** What each module gave, in the order of `names`. One that fails does not stop the others. */
async function runAll(names: readonly string[], args: Args, context: TaskContext) {
  const isParallel = await runsInParallel(names, args, context);
  const alongside = isParallel ? { timeout: args.gather_timeout } : undefined;
  const runs: Promise<Value | ModuleFailure | undefined>[] = [];
  for (const name of names) {
    context.signal.throwIfAborted();
    const run = factsFrom(name, args, context, alongside).catch((error: unknown) => {
      if (error instanceof ModuleFailure && !isSetup(name)) return error;
      throw error;
    });
    runs.push(run);
    if (!isParallel) await run;
  }
  await Promise.allSettled(runs);
  return Promise.all(runs);
}

function failureOf(failures: ReadonlyMap<string, ModuleFailure>, ansible_facts: Dict): ModuleFailure {
  const failed_modules = Object.fromEntries(
    Array.from(failures, ([name, { fields, message }]) => [name, { ...fields, failed: true, msg: message }]),
  );
  return new ModuleFailure(
    `The following modules failed to execute: ${[...failures.keys()].join(', ')}.`,
    { ansible_facts, failed_modules },
    Array.from(failures, ([name, { message }]) => `${name}: ${message}`).join('; '),
  );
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
    gather_timeout: {
      type: 'int',
      doc: `${setupOptions.gather_timeout.doc} The default is 10. If set, it also ends other modules that run in parallel.`,
    },
    parallel: {
      type: 'bool',
      doc: 'Whether the fact modules run at once, as several do by default. Their facts are merged in the order of the list.',
    },
  }),
  async: 'detaches',
  runsOn: 'any',
  supportsCheck: true,
  async run(args, context) {
    let facts: Dict = new Map();
    const failures = new Map<string, ModuleFailure>();
    const names = await factModules(context);
    if (names.join() === 'smart') await requireFactsModule(context);
    for (const [index, found] of (await runAll(names, args, context)).entries()) {
      if (found instanceof ModuleFailure) failures.set(names[index] ?? '', found);
      else if (isDict(found)) facts = facts.size === 0 ? found : mergeDicts(facts, found, MERGING);
    }
    if (failures.size > 0) throw failureOf(failures, facts);
    // By this, smart gathering knows that the host has its facts. A `setup` task may have asked for only a few.
    return { ansible_facts: facts.set('_ansible_facts_gathered', true) };
  },
});
