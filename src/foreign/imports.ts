const STRING_OR_COMMENT = /#.*|("""|''')(?:[^\\]|\\[\s\S])*?\1|(["'])(?:[^\\\n]|\\[\s\S])*?\2/g;
const IMPORT = /(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+import\b[ \t]*(\([^()]*\)|[^\n;]*)|import[ \t]+([^\n;]+))/gm;

/**
 * Every module that Python source may import, by its full name. `from a import b` gives both `a` and `a.b`, since only
 * the files can tell whether b is a module. `within` is the package that relative imports start from.
 */
export function importsOf(source: string, within: string): string[] {
  const code = source
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n')
    .replace(STRING_OR_COMMENT, '')
    .replaceAll('\\\n', ' ');
  const names = new Set<string>();
  for (const [, from, members = '', modules = ''] of code.matchAll(IMPORT)) {
    const base = from && absolute(from, within);
    if (base) names.add(base);
    for (const name of namesIn(members + modules)) names.add(base ? `${base}.${name}` : name);
  }
  return [...names];
}

const namesIn = (list: string) => list.split(',').flatMap((item) => /[\w.]+/.exec(item) ?? []);

function absolute(name: string, within: string): string {
  const rest = name.replace(/^\.+/, '');
  const levels = name.length - rest.length;
  if (levels === 0) return name;
  const parts = within.split('.');
  return [...parts.slice(0, Math.max(parts.length - levels + 1, 1)), rest].filter(Boolean).join('.');
}
