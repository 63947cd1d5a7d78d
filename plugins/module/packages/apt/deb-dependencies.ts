import { ModuleFailure, type ReadOnlyHost, type Reply, sh, type TaskContext } from 'fettle/plugin';
import { commandFailure } from '../tools.ts';
import { settingsOf } from './apt-get.ts';
import { type DpkgDatabase, namesIn } from './dpkg.ts';
import type { Args } from './options.ts';
import { runWhenUnlocked } from './run.ts';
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

interface Dependency {
  readonly name: string;
  readonly version: string;
  readonly isNew: boolean;
}

const FORMAT = '${Package}:${Architecture}\\t${Version}\\t${Pre-Depends}, ${Depends}, ${Recommends}\\t${Replaces}';

export async function describeFile(host: ReadOnlyHost, path: string): Promise<DebFile> {
  const reply = await host.probe(sh`exec dpkg-deb --showformat ${FORMAT} -W ${path}`);
  if (reply.rc !== 0) throw new ModuleFailure(`Unable to install package: ${reply.stderr.toString().trim()}`);
  const [name = '', version = '', wants = '', replaces = ''] = reply.stdout.toString().split('\t');
  return { path, name, version, wants: namesIn(wants), replaces: namesIn(replaces) };
}

/** What apt-get must be asked for before dpkg gets the files. Fails if they do not fit the host, unless forced. */
export async function missingDependencies(
  files: readonly DebFile[],
  database: DpkgDatabase,
  args: Args,
  context: TaskContext,
): Promise<Dependency[]> {
  // As in Ansible, what a file recommends comes only when the task says so, and a hold does not stop a file.
  const settings = settingsOf({
    ...args,
    install_recommends: args.install_recommends ?? false,
    allow_downgrade: true,
    allow_change_held_packages: true,
  });
  // Even a simulation writes the planner's log, unless it has none.
  const argv = [
    'apt-get',
    '-y',
    ...settings,
    '--simulate',
    '-oDir::Log::Planner=',
    'install',
    ...files.map(({ path }) => path),
  ];
  const reply = await runWhenUnlocked(argv, args.lock_timeout, context);
  const refusal = refusalOf(files, argv, reply);
  if (refusal && !args.force) throw refusal;
  const own = files.map(({ name }) => database.shortName(name));
  const planned = Array.from(
    reply.stdout.toString().matchAll(/^Inst (\S+) (\[\S+\] )?\((\S+)/gm),
    ([, name = '', installed, version = '']) => ({ name, version, isNew: !installed }),
  ).filter(({ name }) => !own.includes(name));
  return withoutIndirect(planned, files, context.host);
}

function refusalOf(files: readonly DebFile[], argv: readonly string[], reply: Reply): ModuleFailure | undefined {
  const stdout = reply.stdout.toString();
  if (reply.rc !== 0) {
    const unmet = /Depends: (.*?) but /.exec(stdout)?.[1];
    return unmet ? new ModuleFailure(`Dependency is not satisfiable: ${unmet}\n`) : commandFailure({ argv }, reply);
  }
  const replaced = files.flatMap(({ replaces }) => replaces);
  // apt first removes whatever depends on the package that is in the way.
  const victim = stdout.match(/(?<=^(?:Remv|Purg) )[^\s:]+/gm)?.findLast((name) => !replaced.includes(name));
  return victim ? new ModuleFailure(`Conflicts with the installed package '${victim}'`) : undefined;
}

/** Leaves out the new packages that apt-get brings unasked, which its report then lists as additional. */
async function withoutIndirect(planned: Dependency[], files: readonly DebFile[], host: ReadOnlyHost) {
  const wanted = new Set(files.flatMap(({ wants }) => wants));
  const others = planned.filter(({ name, isNew }) => isNew && !wanted.has(withoutArchitecture(name)));
  if (others.length === 0) return planned;
  const records = await host.query(sh`exec apt-cache show ${others.map(({ name, version }) => `${name}=${version}`)}`);
  const providers = records
    .split('\n\n')
    .filter((record) => namesIn(/^Provides: (.*)/m.exec(record)?.[1] ?? '').some((name) => wanted.has(name)))
    .map((record) => /^Package: (.*)/m.exec(record)?.[1]);
  return planned.filter((one) => !others.includes(one) || providers.includes(withoutArchitecture(one.name)));
}
