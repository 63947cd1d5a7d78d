import { statSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { type Controller, type Dict, formatEpoch, LazyDict, PyDateTime, type Templar, type Value } from 'fettle/plugin';

export interface TemplateFile {
  /** As the task or lookup named it. */
  readonly name: string;
  readonly path: string;
  readonly dest?: string;
}

/** The variables that describe a template file to itself. Each is worked out only if it is used. */
export function templateVariables(
  { name, path, dest }: TemplateFile,
  templar: Templar,
  { settings }: Controller,
): Dict {
  const owner = () => {
    const { uid } = statSync(path);
    return uid === process.geteuid?.() ? userInfo().username : uid;
  };
  const managed = () => {
    const fields: Record<string, string> = { host: hostname(), uid: String(owner()), file: name };
    const dated = formatEpoch(settings.ansibleManaged, statSync(path).mtimeMs / 1000);
    return dated.replace(/\{(host|uid|file)\}/g, (_, field: string) => fields[field] ?? '');
  };
  const variables = new Map<Value, () => Value>([
    ['template_host', hostname],
    ['template_path', () => name],
    ['template_fullpath', () => path],
    ['template_destpath', () => dest ?? null],
    ['template_mtime', () => PyDateTime.fromEpoch(statSync(path).mtimeMs / 1000)],
    ['template_run_date', () => PyDateTime.now()],
    ['template_uid', owner],
  ]);
  if (templar.scope.get('ansible_managed') === undefined) variables.set('ansible_managed', managed);
  return new LazyDict({
    keys: () => variables.keys(),
    has: (key) => variables.has(key),
    get: (key) => variables.get(key)?.(),
  });
}

/** Where a template's `include` and `import` look. */
export function templateSearchPath(searchPath: readonly string[], path: string): string[] {
  return [...searchPath, dirname(path)].flatMap((folder) => [join(folder, 'templates'), folder]);
}
