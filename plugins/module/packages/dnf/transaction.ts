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
