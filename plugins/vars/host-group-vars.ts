import { readdirSync, realpathSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { compareText, typeName } from 'fettle/internal';
import { type Controller, type Dict, defineVars, FettleError, isDict, isTruthy } from 'fettle/plugin';

export default defineVars({
  doc: 'Reads group_vars/NAME and host_vars/NAME: a file, with or without an extension, or a folder of files.',
  requiresEnabled: true,
  open(folder, controller) {
    const listings = { host: list(join(folder, 'host_vars')), group: list(join(folder, 'group_vars')) };
    if (listings.host.size + listings.group.size === 0) return undefined;
    const extensions = ['', ...controller.settings.yamlValidExtensions];
    return ({ kind, name }) => {
      if (listings[kind].size === 0) return [];
      const extension = extensions.find((extension) => listings[kind].has(name + extension));
      if (extension === undefined) return [];
      const files = filesAt(join(folder, `${kind}_vars`, name + extension), extensions, []);
      return files.flatMap((path) => readVariables(path, controller));
    };
  },
});

function list(folder: string): Set<string> {
  return new Set(statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : []);
}

function filesAt(path: string, extensions: readonly string[], enclosing: readonly string[]): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats ? [path] : [];
  const real = realpathSync(path);
  const isNested = enclosing.length > 0;
  if (enclosing.includes(real) || (isNested && extname(path) !== '')) return [];
  return readdirSync(path)
    .filter((name) => !name.startsWith('.') && !name.endsWith('~') && extensions.includes(extname(name)))
    .sort(compareText)
    .flatMap((name) => filesAt(join(path, name), extensions, [...enclosing, real]));
}

function readVariables(path: string, { files }: Controller): Dict[] {
  const data = files.readData(path);
  if (!isTruthy(data)) return [];
  if (isDict(data)) return [data];
  throw new FettleError({
    code: 'not-variables',
    summary: `a file of variables must hold a dict, not a ${typeName(data)}`,
    span: { file: files.readSource(path), start: 0 },
    hint: 'write each variable as "name: value"',
  });
}
