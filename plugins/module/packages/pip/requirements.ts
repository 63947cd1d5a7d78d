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
export const canonicalName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

/** A name with at most an exact version, which is all that can be judged without pip. */
export function parseSimple(requirement: string): { name: string; version?: string } | undefined {
  const [, name, version] = /^([a-z\d][\w.-]*)(?:\s*==\s*([\w.!+]+))?$/i.exec(requirement) ?? [];
  return name && !/\.(whl|zip|t?gz|bz2)$/.test(name) ? { name: canonicalName(name), version } : undefined;
}

export interface Installed {
  readonly version: string;
  readonly folder: string;
  /** Its dependencies, each as PEP 508 writes one. */
  readonly requires: readonly string[];
}

/** By metadata directory. An egg's requires.txt puts the conditions in headings, such as `[extra:marker]`. */
function parseRequires(listing: string): Map<string, string[]> {
  const requires = new Map<string, string[]>();
  const conditions = new Map<string, string>();
  for (const [, path = '', line = ''] of listing.matchAll(
    /^(.*?)\/(?:METADATA:Requires-Dist: *|requires\.txt:)(.*)/gm,
  )) {
    const [isHeading, extra, marker] = /^\[([^:]*):?(.*)\]/.exec(line) ?? [];
    if (isHeading) conditions.set(path, `; extra == "${extra}"${marker && ` and (${marker})`}`);
    else requires.set(path, [...(requires.get(path) ?? []), line.trim() + (conditions.get(path) ?? '')]);
  }
  return requires;
}

/** Packages by name, from the paths of the metadata directories, first on the path first, and grep's lines from them. */
export function parseInstalled(listing: string): Map<string, Installed> {
  const requires = parseRequires(listing);
  const entries = listing.matchAll(
    /^(.*)\/([^/:\n-]+)(?:-([^/\n-]+))?[^/:\n]*\.(?:dist-info|egg-info|egg-link|egg)$/gm,
  );
  const found = Array.from(entries, ([path, folder = '', name = '', version = '']) => {
    const installed = { version, folder, requires: requires.get(path) ?? [] };
    return [canonicalName(name), installed] as const;
  });
  return new Map(found.reverse());
}
