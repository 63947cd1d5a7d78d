import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ExitCode, FettleError, type Report } from '../diagnostics/diagnostic.ts';
import { IniFile } from '../formats/ini.ts';
import { type Environment, expandPath } from '../machine/expand-path.ts';

const WORLD_WRITABLE = 0o002;

/** The first ansible.cfg there is: $ANSIBLE_CONFIG, then the working folder's, the user's and the system's. */
export function readConfigFile(env: Environment, cwd: string, report: Report) {
  const path = namedFile(env, cwd, report) ?? localFile(cwd, report) ?? usualFile(env);
  if (path === undefined) return undefined;
  try {
    return { path, ini: new IniFile({ path, text: readFileSync(path, 'utf8') }, { inlineComments: true }) };
  } catch (error) {
    throw error instanceof FettleError ? new FettleError(error.diagnostic, ExitCode.badOptions) : error;
  }
}

function namedFile(env: Environment, cwd: string, report: Report): string | undefined {
  if (!env.ANSIBLE_CONFIG) return undefined;
  const named = resolve(cwd, expandPath(env.ANSIBLE_CONFIG, env));
  const path = [join(named, 'ansible.cfg'), named].find(isReadable);
  if (path === undefined) {
    report({ severity: 'warning', code: 'config-missing', summary: `ANSIBLE_CONFIG names no readable file: ${named}` });
  }
  return path;
}

function localFile(cwd: string, report: Report): string | undefined {
  const path = join(cwd, 'ansible.cfg');
  if (!isReadable(path)) return undefined;
  if (!(statSync(cwd).mode & WORLD_WRITABLE)) return path;
  report({
    severity: 'warning',
    code: 'config-world-writable',
    summary: `ignoring ${path}, because anyone can write to its folder`,
    hint: 'run "chmod o-w" on the folder, or name the file in ANSIBLE_CONFIG',
  });
  return undefined;
}

function usualFile(env: Environment): string | undefined {
  return [expandPath('~/.ansible.cfg', env), '/etc/ansible/ansible.cfg'].find(isReadable);
}

function isReadable(path: string): boolean {
  if (!existsSync(path)) return false;
  try {
    accessSync(path, constants.R_OK);
    return !statSync(path).isDirectory();
  } catch {
    return false;
  }
}
