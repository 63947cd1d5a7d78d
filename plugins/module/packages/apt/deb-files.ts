import { ModuleFailure, type ReadOnlyHost, sh, type TaskContext } from 'fettle/plugin';
import { withLocalCopies } from '../downloads.ts';
import { aptGet, installFlags, type Outcome } from './apt-get.ts';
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
    if (needed.length === 0) return { changed: false, stdout: '', stderr: '' };
    // As in Ansible, what a file recommends comes only when the task says so.
    const settings = { ...args, install_recommends: args.install_recommends ?? false };
    return aptGet([...installFlags(args), 'install', ...needed.map(({ path }) => path)], settings, context);
  });
}

async function describeFile(host: ReadOnlyHost, path: string) {
  const reply = await host.probe(sh`exec dpkg-deb --showformat '\${Package}:\${Architecture} \${Version}' -W ${path}`);
  if (reply.rc !== 0) throw new ModuleFailure(`Unable to install package: ${reply.stderr.toString().trim()}`);
  const [name = '', version = ''] = reply.stdout.toString().split(' ');
  return { path, name, version };
}
