import { ModuleFailure, sh, type TaskContext } from 'fettle/plugin';
import { flagsOf } from '../../shared/index.ts';
import { withLocalCopies } from '../downloads.ts';
import { commandFailure, outputOf } from '../tools.ts';
import { dpkgFlags, type Outcome, runAptGet, runGuarded } from './apt-get.ts';
import { type DebFile, describeFile, missingDependencies } from './deb-dependencies.ts';
import { DpkgDatabase } from './dpkg.ts';
import type { Args } from './options.ts';
import { compareDebVersions } from './version.ts';

export async function installDebFiles(list: string, args: Args, context: TaskContext): Promise<Outcome> {
  if (args.state !== 'present') throw new ModuleFailure('deb only supports state=present');
  const sources = list.split(',').map((source) => source.trim());
  return withLocalCopies(sources, { suffix: '.deb' }, context, async (paths) => {
    const [database, ...files] = await Promise.all([
      DpkgDatabase.read(context.host, 'apt'),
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
    return needed.length > 0 ? install(needed, database, args, context) : { changed: false, stdout: '', stderr: '' };
  });
}

/** apt-get brings the dependencies and dpkg the files, so that no source's copy of a file is taken in its place. */
async function install(files: readonly DebFile[], database: DpkgDatabase, args: Args, context: TaskContext) {
  const dependencies = await installDependencies(files, database, args, context);
  const flags = flagsOf({
    '--simulate': context.check,
    '--force-all': args.force,
    // In check mode, the dependencies have not really come.
    '--force-depends': context.check && dependencies !== undefined,
  });
  const argv = ['dpkg', ...dpkgFlags(args), ...flags, '-i', ...files.map(({ path }) => path)];
  const reply = await runGuarded(argv, args, context);
  if (reply.rc !== 0) throw commandFailure({ argv }, reply);
  const { stdout, stderr } = outputOf(reply);
  context.addDiff({ prepared: dependencies ? `${dependencies.summary}\n\n${stdout}` : stdout.trimEnd() });
  return {
    changed: true,
    stdout: (dependencies?.stdout ?? '') + stdout,
    stderr: (dependencies?.stderr ?? '') + stderr,
  };
}

async function installDependencies(
  files: readonly DebFile[],
  database: DpkgDatabase,
  args: Args,
  context: TaskContext,
) {
  const missing = await missingDependencies(files, database, args, context);
  if (missing.length === 0) return undefined;
  const targets = missing.map(({ name, version }) => `${name}=${version}`);
  const flags = flagsOf({ '--no-remove': args.fail_on_autoremove });
  const outcome = await runAptGet([...flags, 'install', ...targets], args, context);
  const added = missing.filter(({ isNew }) => isNew).map(({ name }) => name);
  if (added.length > 0 && !context.check) await context.host.apply([sh`apt-mark auto ${added}`]);
  return outcome;
}
