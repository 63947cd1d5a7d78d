import { ModuleFailure } from 'fettle/plugin';

/** Puts `a>1,<2` and `a[x,y]` together again, which reading the option as a list has cut at their commas. */
export function requirementsOf(names: readonly string[], version: string | undefined): string[] {
  const requirements: string[] = [];
  for (const name of names.map((name) => name.trim()).filter(Boolean)) {
    const previous = requirements.at(-1);
    const goesOn = previous !== undefined && (/^(?:[<>]|[!=~]=)/.test(name) || /\[[^\]]*$/.test(previous));
    requirements.push(goesOn ? `${requirements.pop()},${name}` : name);
  }
  if (!version) return requirements;
  if (requirements.length > 1) {
    throw new ModuleFailure(
      "'version' argument is ambiguous when installing multiple package distributions.",
      {},
      'write name==version for each',
    );
  }
  if (requirements.some((requirement) => /[<>=]/.test(requirement))) {
    throw new ModuleFailure(
      "The 'version' argument conflicts with any version specifier provided along with a package name.",
    );
  }
  return requirements.map((name) => `${name}${/^\d/.test(version) ? '==' : ''}${version}`);
}

/** As PEP 503 has it. */
const canonicalName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

/** A name with at most an exact version, which is all that can be judged without pip. */
export function parseSimple(requirement: string): { name: string; version?: string } | undefined {
  const [, name, version] = /^([a-z\d][\w.-]*)(?:\s*==\s*([\w.!+]+))?$/i.exec(requirement) ?? [];
  return name && !/\.(whl|zip|t?gz|bz2)$/.test(name) ? { name: canonicalName(name), version } : undefined;
}

export interface Installed {
  readonly version: string;
  readonly folder: string;
}

/** Packages by name, from the paths of the metadata directories, first on the path first. */
export function parseInstalled(listing: string): Map<string, Installed> {
  const entries = listing.matchAll(/^(.*)\/([^/\n-]+)(?:-([^/\n-]+))?[^/\n]*\.(?:dist-info|egg-info|egg-link|egg)$/gm);
  const found = Array.from(entries, ([, folder = '', name = '', version = '']) => ({ name, version, folder }));
  return new Map(found.reverse().map(({ name, ...installed }) => [canonicalName(name), installed]));
}
