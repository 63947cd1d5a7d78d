import { linesOf, needing, notUnderstood, type PlainObject } from 'fettle/internal';
import { sh, type TaskContext } from 'fettle/plugin';
import { probeAptCache } from './apt/apt-cache.ts';
import { DpkgDatabase, isUnpacked } from './apt/dpkg.ts';
import { RpmDatabase } from './rpm/database.ts';

export type Installed = PlainObject & { readonly name: string };

/** How to list what one package manager has installed. */
export interface Inventory {
  readonly program: string;
  list(context: TaskContext): Promise<Installed[]>;
}

const BETWEEN = '\n--\n';

/** apt-cache spends its time on opening its index, so the two calls run side by side. */
// shellcheck disable=SC2046 Each name is one word.
const ORIGINS = sh`${needing('dpkg-query')}
apt-cache policy -- $(dpkg-query -W -f '\${Package}:\${Architecture} ') | { apt-cache policy; printf %s ${BETWEEN}; cat; }`;

async function listApt(context: TaskContext): Promise<Installed[]> {
  const [database, { stdout }] = await Promise.all([DpkgDatabase.read(context.host), probeAptCache(ORIGINS, context)]);
  const [sources = '', policies = ''] = stdout.split(BETWEEN);
  const origins = parseOrigins(sources, policies);
  return database.packages.filter(isUnpacked).map(({ name, version, architecture: arch, section: category }) => ({
    name,
    version,
    arch,
    category,
    origin: origins.get(name) ?? '',
  }));
}

/** For each package, the Origin of the first source that offers its installed version. */
function parseOrigins(sources: string, policies: string): Map<string, string> {
  const releases = sources.matchAll(/^ *-?\d+ (.*)\n +release (?:.*,)?o=([^,\n]*)/gm);
  const bySource = new Map(Array.from(releases, ([, source, origin]) => [source, origin]));
  const entries = policies.split(/^(?=\S)/m).map((policy) => {
    const source = /^ \*\*\* .*\n +-?\d+ (.*)/m.exec(policy)?.[1];
    return [policy.slice(0, policy.indexOf(':\n')), bySource.get(source) ?? ''] as const;
  });
  return new Map(entries);
}

/** A list with one package a line, whose fields are the pattern's named groups. */
function byLine(argv: readonly [string, ...string[]], pattern: RegExp): Inventory {
  const parse = (line: string) => {
    const { name, ...fields } = pattern.exec(line)?.groups ?? {};
    return name ? [{ name, ...fields }] : [];
  };
  return { program: argv[0], list: async ({ host }) => linesOf(await host.query(sh`exec ${argv}`)).flatMap(parse) };
}

async function listPacman({ host }: TaskContext): Promise<Installed[]> {
  const records = (await host.query(sh`exec pacman -Qi`)).split('\n\n').filter((record) => record.trim());
  return records.map((record) => {
    const field = (name: string) => new RegExp(`^${name} +: (.*)`, 'm').exec(record)?.[1] ?? '';
    if (!field('Name')) throw notUnderstood('pacman', record);
    const provides = field('Provides') === 'None' ? null : field('Provides').replace(/=\S*/g, '').split(/ +/);
    return { name: field('Name'), version: field('Version'), arch: field('Architecture'), provides };
  });
}

async function listPkg({ host }: TaskContext): Promise<Installed[]> {
  const rows = linesOf(await host.query(sh`exec pkg query '%n\t%v\t%R\t%t\t%a\t%q\t%o\t%p\t%V'`));
  return rows.map((row) => {
    const [name = '', full = '', origin, installed, automatic, abi = '', port = '', prefix, vital] = row.split('\t');
    const [, version, revision = '0', port_epoch = 0] = /^(.*?)(?:_(\d+))?(?:,(\d+))?$/.exec(full) ?? [];
    const flags = { automatic: automatic === '1', vital: vital === '1' };
    return {
      name,
      version,
      revision,
      port_epoch,
      origin,
      installed,
      arch: abi.split(':')[2],
      category: port.split('/')[0],
      prefix,
      ...flags,
    };
  });
}

/** In the order in which `auto` tries them. */
export const INVENTORIES: Readonly<Record<string, Inventory>> = {
  apk: byLine(['apk', 'info', '-v'], /^(?<name>.+)-(?<version>[^-]+)-(?<release>r\d+)$/),
  apt: { program: 'dpkg-query', list: listApt },
  pacman: { program: 'pacman', list: listPacman },
  rpm: {
    program: 'rpm',
    list: async ({ host }) => (await new RpmDatabase(host).all()).map((rpm) => ({ ...rpm })),
  },
  pkg: { program: 'pkg', list: listPkg },
  pkg_info: byLine(['pkg_info', '-a'], /^(?<name>\S+?)-(?<version>\d\S*)/),
  portage: byLine(
    ['qlist', '-Iv'],
    /^(?<category>[^/]+)\/(?<name>.+)-(?<version>\d[^-]*)(?:-r(?<ebuild_revision>\d+))?$/,
  ),
};
