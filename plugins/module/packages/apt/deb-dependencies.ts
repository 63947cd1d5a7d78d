import { commandFailure } from 'fettle/internal';
import { ModuleFailure, type ReadOnlyHost, type Reply, sh, type TaskContext } from 'fettle/plugin';
import { settingsOf } from './apt-get.ts';
import { type DpkgDatabase, namesIn } from './dpkg.ts';
import type { Args } from './options.ts';
import { aptCommand, whenUnlocked } from './run.ts';
import { withoutArchitecture } from './spec.ts';

export interface DebFile {
  readonly path: string;
  /** With its architecture. */
  readonly name: string;
  readonly version: string;
  /** Every name that it depends on or recommends, alternatives too. */
  readonly wants: readonly string[];
  readonly replaces: readonly string[];
}

export interface Dependency {
  readonly name: string;
  readonly version: string;
  readonly isNew: boolean;
}

const FORMAT = '${Package}:${Architecture}\\t${Version}\\t${Pre-Depends}, ${Depends}, ${Recommends}\\t${Replaces}';

export async function describeFile(host: ReadOnlyHost, path: string): Promise<DebFile> {
  const reply = await host.probe(sh`exec dpkg-deb --showformat ${FORMAT} -W ${path}`);
  if (reply.rc !== 0) throw new ModuleFailure(`Unable to install package: ${reply.stderr.trim()}`);
  const [name = '', version = '', wants = '', replaces = ''] = reply.stdout.split('\t');
  return { path, name, version, wants: namesIn(wants), replaces: namesIn(replaces) };
}

/**
 * What apt-get must be asked for before dpkg gets the files, or `inseparable` when it has to install them itself.
 * Fails if they do not fit the host, unless forced.
 */
export async function missingDependencies(
  files: readonly DebFile[],
  database: DpkgDatabase,
  args: Args,
  context: TaskContext,
): Promise<Dependency[] | 'inseparable'> {
  const paths = files.map(({ path }) => path);
  const { argv, reply } = await simulate(paths, argsForFiles(args), context);
  const refusal = refusalOf(files, argv, reply);
  if (refusal && !args.force) throw refusal;
  // dpkg alone does not remove a package that a file breaks and replaces.
  if (!refusal && removalsIn(reply).length > 0) return 'inseparable';
  const own = files.map(({ name }) => database.shortName(name));
  const isOwn = ({ name }: Dependency) => own.includes(name);
  const planned = installationsIn(reply).filter((dependency) => !isOwn(dependency));
  if (planned.length === 0) return [];
  const missing = await withoutIndirect(planned, files, context.host);
  // A dependency may need a file in its turn, or displace the file's older version and all that depends on that.
  const { reply: alone } = await simulate(missing.map(targetOf), args, context);
  return alone.rc !== 0 || removalsIn(alone).length > 0 || installationsIn(alone).some(isOwn) ? 'inseparable' : missing;
}

export const targetOf = ({ name, version }: Dependency): string => `${name}=${version}`;

/** As in Ansible, what a file recommends comes only when the task says so. */
export const argsForFiles = (args: Args): Args => ({ ...args, install_recommends: args.install_recommends ?? false });

async function simulate(targets: readonly string[], args: Args, context: TaskContext) {
  // As in Ansible, a hold does not stop a file.
  const settings = settingsOf({ ...args, allow_downgrade: true, allow_change_held_packages: true });
  // Even a simulation writes the planner's log, unless it has none.
  const argv = ['apt-get', '-y', ...settings, '--simulate', '-oDir::Log::Planner=', 'install', ...targets];
  const command = await aptCommand(argv, context.host);
  return whenUnlocked(args.lock_timeout, context, async () => ({ argv, reply: await context.host.run(command) }));
}

const installationsIn = ({ stdout }: Reply): Dependency[] =>
  Array.from(stdout.matchAll(/^Inst (\S+) (\[\S+\] )?\((\S+)/gm), ([, name = '', installed, version = '']) => ({
    name,
    version,
    isNew: !installed,
  }));

const removalsIn = ({ stdout }: Reply): string[] => stdout.match(/(?<=^(?:Remv|Purg) )[^\s:]+/gm) ?? [];

function refusalOf(files: readonly DebFile[], argv: readonly string[], reply: Reply): ModuleFailure | undefined {
  if (reply.rc !== 0) {
    const unmet = /Depends: (.*?) but /.exec(reply.stdout)?.[1];
    return unmet ? new ModuleFailure(`Dependency is not satisfiable: ${unmet}\n`) : commandFailure({ argv }, reply);
  }
  const replaced = files.flatMap(({ replaces }) => replaces);
  // apt first removes whatever depends on the package that is in the way.
  const victim = removalsIn(reply).findLast((name) => !replaced.includes(name));
  return victim ? new ModuleFailure(`Conflicts with the installed package '${victim}'`) : undefined;
}

/** Leaves out the new packages that apt-get brings unasked, which its report then lists as additional. */
async function withoutIndirect(planned: Dependency[], files: readonly DebFile[], host: ReadOnlyHost) {
  const wanted = new Set(files.flatMap(({ wants }) => wants));
  const others = planned.filter(({ name, isNew }) => isNew && !wanted.has(withoutArchitecture(name)));
  if (others.length === 0) return planned;
  const records = await host.query(sh`exec apt-cache show ${others.map(targetOf)}`);
  const providers = records
    .split('\n\n')
    .filter((record) => namesIn(/^Provides: (.*)/m.exec(record)?.[1] ?? '').some((name) => wanted.has(name)))
    .map((record) => /^Package: (.*)/m.exec(record)?.[1]);
  return planned.filter((one) => !others.includes(one) || providers.includes(withoutArchitecture(one.name)));
}
