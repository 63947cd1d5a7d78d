import { linesOf, missingProgram, NOT_FOUND_RC, notUnderstood } from 'fettle/internal';
import { type ReadOnlyHost, StepFailed, sh } from 'fettle/plugin';
import { withoutArchitecture } from './spec.ts';

/** A package that dpkg has a record of. */
export interface DpkgPackage {
  /** With the architecture only when that is foreign. */
  readonly name: string;
  readonly architecture: string;
  readonly version: string;
  /** install, hold, deinstall, purge or unknown. */
  readonly selection: string;
  /** installed, config-files, not-installed, or a step in between. */
  readonly status: string;
  readonly section: string;
  readonly provides: readonly string[];
}

const FORMAT = '${Package}\\t${Architecture}\\t${Version}\\t${Status}\\t${Section}\\t${Provides}\\n';
const UNKNOWN_NAME_RC = 1;

export class DpkgDatabase {
  private constructor(
    readonly packages: readonly DpkgPackage[],
    private readonly native: string,
  ) {}

  /** The records of the named packages, or of all. One program. */
  static async read(host: ReadOnlyHost, names?: readonly string[]): Promise<DpkgDatabase> {
    // dpkg's own record tells the native architecture, and that the query worked.
    const wanted = names ? ['dpkg', ...names.map(withoutArchitecture)] : [];
    const script = sh`exec dpkg-query -W -f ${FORMAT} -- ${wanted}`;
    const reply = await host.probe(script);
    if (reply.rc === NOT_FOUND_RC) throw missingProgram('dpkg-query');
    if (reply.rc > (names ? UNKNOWN_NAME_RC : 0)) throw new StepFailed(script, reply);
    const { stdout, stderr } = reply;
    const rows = linesOf(stdout).map((line) => line.split('\t'));
    const native = rows.find(([name]) => name === 'dpkg')?.[1] ?? '';
    if (names && !native) throw notUnderstood('dpkg-query', stdout + stderr);
    const packages = rows.map((row) => packageOf(row, native));
    return new DpkgDatabase(packages, native);
  }

  /** The name as apt prints it: `libc6:amd64` is `libc6` on amd64. */
  shortName(name: string): string {
    const [bare = '', architecture] = name.split(':');
    return architecture === undefined || [this.native, 'all', 'any', 'native'].includes(architecture) ? bare : name;
  }

  find(name: string): DpkgPackage | undefined {
    const short = this.shortName(name);
    return this.packages.find((record) => record.name === short);
  }

  installedVersion(name: string): string | undefined {
    const record = this.find(name);
    return record && isInstalled(record) ? record.version : undefined;
  }
}

export const isInstalled = ({ status }: DpkgPackage): boolean =>
  status === 'installed' || status.startsWith('triggers-');

/** Whether anything but its configuration is on the host, as after an installation that broke off. */
export const isUnpacked = ({ status }: DpkgPackage): boolean => status !== 'not-installed' && status !== 'config-files';

/** The packages in a field such as `Depends: a (>= 1) | b:any, c`. */
export const namesIn = (relations: string): string[] => relations.match(/(?<=^|[,|] ?)[^\s,|:(]+/g) ?? [];

function packageOf(row: readonly string[], native: string): DpkgPackage {
  const [name = '', architecture = '', version = '', state = '', section = '', provides = ''] = row;
  const [selection = '', , status = ''] = state.split(' ');
  return {
    name: ['', 'all', native].includes(architecture) ? name : `${name}:${architecture}`,
    architecture,
    version,
    selection,
    status,
    section,
    provides: namesIn(provides),
  };
}
