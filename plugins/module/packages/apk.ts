import {
  commandFailure,
  flagsOf,
  linesOf,
  missingProgram,
  NOT_FOUND_RC,
  notUnderstood,
  outputOf,
} from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  type Forecast,
  ModuleFailure,
  type ModuleResult,
  type ReadOnlyHost,
  sh,
  type TaskContext,
} from 'fettle/plugin';
import { off } from '../shared/specs.ts';
import { cleanNames } from './shared/names.ts';

export const options = defineOptions({
  name: { type: 'list', elements: 'str', doc: 'Packages, each as apk add takes it: name, name=1.0 or name@tag.' },
  state: {
    type: 'str',
    choices: ['present', 'absent', 'latest', 'installed', 'removed'],
    default: 'present',
    doc: 'Whether the packages are installed, and whether at their newest version.',
  },
  update_cache: off('Fetch the indexes first.'),
  upgrade: off('Upgrade every package.'),
  available: off('With upgrade, also replace packages whose installed version is no longer on offer.'),
  no_cache: off('Keep no indexes or packages on the host.'),
  repository: { type: 'list', elements: 'str', doc: "Repositories to use in place of the host's own." },
  world: { type: 'str', default: '/etc/apk/world', doc: 'The file that lists the packages that were asked for.' },
});

type Args = ArgsOf<typeof options>;

async function run(args: Args, context: TaskContext): Promise<ModuleResult> {
  const names = cleanNames(args.name);
  if (!args.name && !args.upgrade && !args.update_cache) {
    throw new ModuleFailure('one of the following is required: name, update_cache, upgrade');
  }
  if (args.name && args.upgrade) throw new ModuleFailure('parameters are mutually exclusive: name|upgrade');
  if (args.update_cache) {
    const updated = context.check ? {} : await apk(['update'], args, context);
    // As in Ansible, fetching the indexes counts as a change only when it is all that the task does.
    if (names.length === 0 && !args.upgrade) return { ...updated, changed: true, msg: 'updated repository indexes' };
  }
  if (args.upgrade) {
    const outcome = await apk(['upgrade', ...flagsOf({ '--available': args.available })], args, context);
    const changed = outcome.packages.length > 0;
    return { ...outcome, changed, msg: changed ? 'upgraded packages' : 'packages already upgraded' };
  }
  return args.state === 'absent' || args.state === 'removed'
    ? remove(names, args, context)
    : install(names, args, context);
}

const bareName = (spec: string) => spec.replace(/[@<>=~].*/, '');

/** The exit code is the number of specs that nothing satisfies. A database that cannot be read gives one too. */
async function areInstalled(specs: readonly string[], host: ReadOnlyHost): Promise<boolean> {
  const reply = await host.probe(sh`exec apk info --installed ${specs}`);
  if (reply.rc === NOT_FOUND_RC) throw missingProgram('apk');
  const complaints = linesOf(reply.stderr).filter((line) => !line.startsWith('WARNING: '));
  if (reply.rc > specs.length || (reply.rc !== 0 && complaints.length > 0)) {
    throw commandFailure({ argv: ['apk', 'info', '--installed', ...specs] }, reply);
  }
  return reply.rc === 0;
}

/** apk prints the providers' names, so they cannot be matched with the specs: when one fails, each is asked for. */
async function installedOf(specs: readonly string[], host: ReadOnlyHost): Promise<readonly string[]> {
  if (specs.length === 0 || (await areInstalled(specs, host))) return specs;
  const answers = specs.length > 1 ? await Promise.all(specs.map((spec) => areInstalled([spec], host))) : [];
  return specs.filter((_, i) => answers[i]);
}

async function install(names: readonly string[], args: Args, context: TaskContext): Promise<ModuleResult> {
  const unchanged = { changed: false, msg: 'package(s) already installed' };
  if (names.length === 0) return unchanged;
  const [world, installed] = await Promise.all([
    // shellcheck disable=SC2086 A line may hold several names.
    context.host.probe(sh`while read -r line; do printf '%s\n' $line; done <${args.world}`),
    installedOf(names, context.host),
  ]);
  const chosen = linesOf(world.stdout).map(bareName);
  const missing = names.filter((name) => !installed.includes(name) || !chosen.includes(bareName(name)));
  const due = args.state === 'latest' ? names : missing;
  if (due.length === 0) return unchanged;
  const outcome = await apk(['add', ...flagsOf({ '--upgrade': args.state === 'latest' }), ...due], args, context);
  const isNew = (name: string) => missing.includes(name) && !name.endsWith('.apk');
  if (outcome.packages.length === 0 && !due.some(isNew)) return unchanged;
  return { ...outcome, changed: true, msg: `installed ${due.join(' ')} package(s)` };
}

async function remove(names: readonly string[], args: Args, context: TaskContext): Promise<ModuleResult> {
  const installed = await installedOf(names, context.host);
  if (installed.length === 0) return { changed: false, msg: 'package(s) already removed' };
  const outcome = await apk(['del', '--purge', ...installed.map(bareName)], args, context);
  // apk succeeds even when other packages need one and it stays.
  const stays = context.check
    ? outcome.stdout.includes('not removed due to')
    : (await installedOf(installed, context.host)).length > 0;
  if (stays) {
    throw new ModuleFailure(`failed to remove ${installed.join(' ')} package(s)`, outcome);
  }
  return { ...outcome, changed: true, msg: `removed ${installed.join(' ')} package(s)` };
}

/** As in `( 1/12) Upgrading a (1-r0 -> 2-r0)` and `(1/1) Updating pinning a@edge (1-r0)`. */
const CHANGE = /^\( *\d+\/\d+\) .*? ([^\s@]+)(?:@\S+)? \(/gm;

async function apk(words: readonly string[], args: Args, { host, check }: TaskContext) {
  const repositories =
    args.repository?.flatMap((url) => ['--repository', url]).concat('--repositories-file', '/dev/null') ?? [];
  const argv = ['apk', ...words, ...repositories, ...flagsOf({ '--no-cache': args.no_cache, '--simulate': check })];
  const PATH = `${(await host.platform()).env.get('PATH')}:/usr/sbin:/sbin`;
  const forecast: Forecast | undefined =
    words[0] === 'update' ? undefined : { output: 'text', changedIf: '^\\( *[0-9]+/' };
  const reply = await host.run({ argv, env: { LC_ALL: 'C', PATH }, live: true }, forecast);
  const output = outputOf(reply);
  const packages = Array.from(output.stdout.matchAll(CHANGE), ([, name = '']) => name);
  if (reply.rc !== 0) throw commandFailure({ argv }, reply, { packages });
  const isUnderstood = words[0] === 'update' || packages.length > 0 || /^OK: /m.test(output.stdout);
  if (!isUnderstood) throw notUnderstood('apk', output.stdout + output.stderr);
  return { ...output, packages };
}

export default defineModule({
  doc: 'Installs, upgrades and removes Alpine packages.',
  async: 'detaches',
  options,
  supportsCheck: true,
  run,
});
