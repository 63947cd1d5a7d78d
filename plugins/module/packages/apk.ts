import {
  type Attempt,
  commandFailure,
  concluded,
  type Decision,
  flagsOf,
  linesOf,
  missingProgram,
  NOT_FOUND_RC,
  notUnderstood,
  outputOf,
  type ProgramPlan,
} from 'fettle/internal';
import {
  type ArgsOf,
  defineModule,
  defineOptions,
  type Forecast,
  ModuleFailure,
  type ReadOnlyHost,
  sh,
} from 'fettle/plugin';
import { off, oneOf } from '../shared/specs.ts';
import { cleanNames } from './shared/names.ts';

export const options = defineOptions({
  name: { type: 'list', elements: 'str', doc: 'Packages, each as apk add takes it: name, name=1.0 or name@tag.' },
  state: oneOf(
    ['present', 'absent', 'latest', 'installed', 'removed'],
    'present',
    'Whether the packages are installed, and whether at their newest version.',
  ),
  update_cache: off('Fetch the indexes first.'),
  upgrade: off('Upgrade every package.'),
  available: off('With upgrade, also replace packages whose installed version is no longer on offer.'),
  no_cache: off('Keep no indexes or packages on the host.'),
  repository: { type: 'list', elements: 'str', doc: "Repositories to use in place of the host's own." },
  world: { type: 'str', default: '/etc/apk/world', doc: 'The file that lists the packages that were asked for.' },
});

type Args = ArgsOf<typeof options>;

interface State {
  readonly names: readonly string[];
  /** Those of them that something installed satisfies. */
  readonly installed: readonly string[];
  /** The bare names in the world file. */
  readonly chosen: readonly string[];
  readonly PATH: string;
}

const isRemoval = ({ state }: Args) => state === 'absent' || state === 'removed';

async function read(host: ReadOnlyHost, args: Args): Promise<State> {
  const names = cleanNames(args.name);
  if (!args.name && !args.upgrade && !args.update_cache) {
    throw new ModuleFailure('one of the following is required: name, update_cache, upgrade');
  }
  if (args.name && args.upgrade) throw new ModuleFailure('parameters are mutually exclusive: name|upgrade');
  // shellcheck disable=SC2086 A line may hold several names.
  const listWorld = sh`while read -r line; do printf '%s\n' $line; done <${args.world}`;
  const [world, installed, { env }] = await Promise.all([
    names.length > 0 && !isRemoval(args) ? host.probe(listWorld) : undefined,
    installedOf(names, host),
    host.platform(),
  ]);
  const chosen = linesOf(world?.stdout ?? '').map(bareName);
  return { names, installed, chosen, PATH: `${env.get('PATH')}:/usr/sbin:/sbin` };
}

function decide(state: State, args: Args): Decision {
  const work = args.upgrade
    ? planUpgrade(state, args)
    : isRemoval(args)
      ? planRemoval(state, args)
      : planAdding(state, args);
  if (!args.update_cache) return work;
  // As in Ansible, fetching the indexes counts as a change only when it is all that the task does.
  const isAll = state.names.length === 0 && !args.upgrade;
  const next = (output?: Output) =>
    isAll ? concluded({ ...output, changed: true, msg: 'updated repository indexes' }) : work;
  return { ...apk(['update'], state, args, next), dryRun: { outcome: next() }, isUpkeep: true };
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

function planUpgrade(state: State, args: Args): Decision {
  return apk(['upgrade', ...flagsOf({ '--available': args.available })], state, args, (output) => {
    const changed = output.packages.length > 0;
    return concluded({ ...output, changed, msg: changed ? 'upgraded packages' : 'packages already upgraded' });
  });
}

function planAdding(state: State, args: Args): Decision {
  const { names, installed, chosen } = state;
  const unchanged = concluded({ msg: 'package(s) already installed' });
  const missing = names.filter((name) => !installed.includes(name) || !chosen.includes(bareName(name)));
  const due = args.state === 'latest' ? names : missing;
  if (due.length === 0) return unchanged;
  const isNew = (name: string) => missing.includes(name) && !name.endsWith('.apk');
  return apk(['add', ...flagsOf({ '--upgrade': args.state === 'latest' }), ...due], state, args, (output) =>
    output.packages.length > 0 || due.some(isNew)
      ? concluded({ ...output, changed: true, msg: `installed ${due.join(' ')} package(s)` })
      : unchanged,
  );
}

/** apk succeeds even when other packages need one and it stays. */
function planRemoval(state: State, args: Args): Decision {
  const { installed } = state;
  if (installed.length === 0) return concluded({ msg: 'package(s) already removed' });
  const report = (output: Output, stays: boolean) => {
    if (stays) throw new ModuleFailure(`failed to remove ${installed.join(' ')} package(s)`, output);
    return concluded({ ...output, changed: true, msg: `removed ${installed.join(' ')} package(s)` });
  };
  return apk(
    ['del', '--purge', ...installed.map(bareName)],
    state,
    args,
    async (output, host) => report(output, (await installedOf(installed, host)).length > 0),
    (output) => report(output, output.stdout.includes('not removed due to')),
  );
}

/** As in `( 1/12) Upgrading a (1-r0 -> 2-r0)` and `(1/1) Updating pinning a@edge (1-r0)`. */
const CHANGE = /^\( *\d+\/\d+\) .*? ([^\s@]+)(?:@\S+)? \(/gm;

const FORECAST: Forecast = { output: 'text', changedIf: '^\\( *[0-9]+/' };

type Output = { stdout: string; stderr: string; packages: string[] };
type Next = (output: Output, host: ReadOnlyHost) => Decision | Promise<Decision>;

function apk(
  words: readonly string[],
  { PATH }: State,
  args: Args,
  next: Next,
  afterTrial = next,
): ProgramPlan<Decision> {
  const isUpdate = words[0] === 'update';
  const repositories =
    args.repository?.flatMap((url) => ['--repository', url]).concat('--repositories-file', '/dev/null') ?? [];
  const plain = ['apk', ...words, ...repositories, ...flagsOf({ '--no-cache': args.no_cache })];
  const attempt = (argv: readonly string[], then: Next): Attempt<Decision> => ({
    command: { argv, env: { LC_ALL: 'C', PATH }, live: true },
    forecast: isUpdate ? undefined : FORECAST,
    judge(reply, host) {
      const packages = Array.from(reply.stdout.matchAll(CHANGE), ([, name = '']) => name);
      if (reply.rc !== 0) throw commandFailure({ argv }, reply, { packages });
      const isUnderstood = isUpdate || packages.length > 0 || /^OK: /m.test(reply.stdout);
      if (!isUnderstood) throw notUnderstood('apk', reply.stdout + reply.stderr);
      return then({ ...outputOf(reply), packages }, host);
    },
  });
  return { ...attempt(plain, next), dryRun: attempt([...plain, '--simulate'], afterTrial) };
}

export default defineModule({
  doc: 'Installs, upgrades and removes Alpine packages.',
  options,
  readsAhead: true,
  read,
  decide,
});
