import { nevraOf, type Rpm } from '../rpm/database.ts';

/** One row of the table that dnf and yum print before they act. */
export interface Row {
  /** The first word of the row's heading, such as Installing, Upgrading, Downgrading or Removing. */
  readonly action: string;
  /** A package's name; or the whole row, for a group or a module. */
  readonly name: string;
  readonly arch?: string;
  readonly evr?: string;
}

export function parseTransaction(output: string): Row[] {
  const table = /^ ?Package +Arch.*?^Transaction Summary/ms.exec(output)?.[0] ?? '';
  const sections = [...table.matchAll(/^([A-Z][^\n:]*):\n((?: .*\n)*)/gm)];
  return sections.flatMap(([, heading = '', body = '']) => {
    const [action = ''] = heading.split(' ');
    if (action.startsWith('Skip')) return [];
    // A row that is too long goes on in lines that are indented further, as do the packages that it replaces.
    const rows = body
      .split(/^ (?=\S)/m)
      .map((row) => row.trim())
      .filter(Boolean);
    if (/groups?$|module/i.test(heading) && !/packages$/.test(heading)) return rows.map((name) => ({ action, name }));
    return rows.map((row): Row => {
      const [name = '', arch, evr] = row.split(/\s+/);
      return { action, name, arch, evr: evr?.replace(/^0:/, '') };
    });
  });
}

const isRemoval = ({ action }: Row) => action === 'Removing' || action === 'Erasing';

/** The lines of `results`: the groups, what comes, then what goes. `before` is what was installed. */
export function describeRows(rows: readonly Row[], before: readonly Rpm[], onlyDownloaded: boolean): string[] {
  const label = ({ name, evr, arch }: Row) => `${name}-${evr}.${arch}`;
  const groups = rows.filter(({ evr }) => evr === undefined);
  const packages = rows.filter(({ evr }) => evr !== undefined);
  const added = packages.filter((row) => !isRemoval(row));
  const replaced = added
    .filter(({ action }) => action !== 'Installing' && !onlyDownloaded)
    .flatMap(({ name, arch }) => before.filter((rpm) => rpm.name === name && rpm.arch === arch));
  const lines = [
    ...groups.map((row) => `Group ${row.name} ${isRemoval(row) ? 'removed' : 'installed'}.`),
    ...added.map((row) => `${onlyDownloaded ? 'Downloaded' : 'Installed'}: ${label(row)}`),
    ...[...replaced.map(nevraOf), ...packages.filter(isRemoval).map(label)].map((text) => `Removed: ${text}`),
  ];
  return [...new Set(lines)];
}
