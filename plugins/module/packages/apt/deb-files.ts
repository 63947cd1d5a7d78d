import { applyStage, commandFailure, flagsOf } from 'fettle/internal';
import { ModuleFailure, sh, type TaskContext } from 'fettle/plugin';
import { withLocalCopies } from '../../shared/downloads.ts';
import { aptGet, dpkgFlags, type Outcome, runAptGet, runGuarded } from './apt-get.ts';
import { isBare, updateCache } from './cache.ts';
import {
  argsForFiles,
  type DebFile,
  type Dependency,
  describeFile,
  missingDependencies,
  targetOf,
} from './deb-dependencies.ts';
import { DpkgDatabase } from './dpkg.ts';
import type { Args } from './options.ts';
import { compareDebVersions } from './version.ts';

export async function installDebFiles(list: string, args: Args, context: TaskContext): Promise<Outcome> {
  if (args.state !== 'present') throw new ModuleFailure('deb only supports state=present');
  const sources = list.split(',').map((source) => source.trim());
  return withLocalCopies(sources, { suffix: '.deb' }, context, async (paths) => {
    const [database, needsLists, ...files] = await Promise.all([
      DpkgDatabase.read(context.host),
      isBare(args, context.host),
      ...paths.map((path) => describeFile(context.host, path)),
    ]);
    const needed = files.filter(({ name, version }) => {
      const installed = database.installedVersion(name);
      const order = installed === undefined ? 1 : compareDebVersions(version, installed);
      if (order < 0 && !args.force && !args.allow_downgrade) {
        throw new ModuleFailure('A later version is already installed', {}, 'set allow_downgrade to replace it');
      }
      return order !== 0;
    });
    if (needed.length === 0) return { changed: false, stdout: '', stderr: '' };
    context.inTurnOnly();
    if (needsLists) await updateCache(args, context);
    return install(needed, database, args, context);
  });
}

async function install(files: readonly DebFile[], database: DpkgDatabase, args: Args, context: TaskContext) {
  const paths = files.map(({ path }) => path);
  const missing = await missingDependencies(files, database, args, context);
  if (missing !== 'inseparable') return installWithDpkg(paths, missing, args, context);
  return aptGet([...removalFlags(args), 'install', ...paths], argsForFiles(args), context);
}

const removalFlags = (args: Args) => flagsOf({ '--no-remove': args.fail_on_autoremove });

/** apt-get brings the dependencies and dpkg the files, so that no source's copy of a file is taken in its place. */
async function installWithDpkg(
  paths: readonly string[],
  missing: readonly Dependency[],
  args: Args,
  context: TaskContext,
) {
  const dependencies = missing.length > 0 ? await installDependencies(missing, args, context) : undefined;
  const argvWith = (more: string[]) => ['dpkg', ...dpkgFlags(args), ...more, '-i', ...paths];
  const force = flagsOf({ '--force-all': args.force });
  // For a simulation, the dependencies have not really come.
  const trial = argvWith(['--simulate', ...force, ...flagsOf({ '--force-depends': dependencies !== undefined })]);
  const { argv, reply } = await runGuarded(argvWith(force), trial, args, context, { output: 'text' });
  if (reply.rc !== 0) throw commandFailure({ argv }, reply);
  const { stdout, stderr } = reply;
  context.addDiff({ prepared: dependencies ? `${dependencies.summary}\n\n${stdout}` : stdout.trimEnd() });
  return {
    changed: true,
    stdout: (dependencies?.stdout ?? '') + stdout,
    stderr: (dependencies?.stderr ?? '') + stderr,
  };
}

async function installDependencies(missing: readonly Dependency[], args: Args, context: TaskContext) {
  const outcome = await runAptGet([...removalFlags(args), 'install', ...missing.map(targetOf)], args, context);
  const added = missing.filter(({ isNew }) => isNew).map(({ name }) => name);
  if (added.length > 0) await applyStage({ steps: [sh`apt-mark auto ${added}`] }, context);
  return outcome;
}
