import { existsSync, lstatSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { dumpYaml } from '../../formats/yaml/dump.ts';
import { formatEpoch } from '../../values/dates/strftime.ts';
import { fromPlain } from '../../values/plain.ts';
import { isList } from '../../values/value.ts';
import { listAt, readData, readDict } from '../shared/data.ts';
import { copyFolder, namesIn, replaceFolder } from '../shared/folders.ts';
import { galaxyError, type Workshop } from '../shared/workshop.ts';
import { type FetchOptions, fetchRole } from './fetch.ts';
import { INSTALL_INFO, installedVersion, metaFile } from './installed.ts';
import { canBeFetched, describeRole, parseRole, type RoleRequirement } from './requirement.ts';

export interface InstallOptions {
  /** The folder to install into. */
  readonly path: string;
  readonly force?: boolean;
  readonly forceWithDeps?: boolean;
  readonly noDeps?: boolean;
  readonly ignoreErrors?: boolean;
}

type Options = InstallOptions & FetchOptions;

export async function installRoles(roles: readonly RoleRequirement[], options: Options, workshop: Workshop) {
  const queue = [...roles];
  for (const role of queue) {
    const force = options.forceWithDeps || (options.force && roles.includes(role));
    try {
      if (!force && isInstalled(role, options.path, workshop)) continue;
      const dependencies = await install(role, options, workshop);
      for (const dependency of dependencies.filter(({ name }) => !queue.some((queued) => queued.name === name))) {
        if (!options.forceWithDeps && isCurrent(dependency, options.path)) {
          workshop.say(`- dependency ${dependency.name} is already installed, skipping.`);
        } else {
          workshop.say(`- adding dependency: ${describeRole(dependency)}`);
          queue.push(dependency);
        }
      }
    } catch (error) {
      if (!(error instanceof FettleError)) throw error;
      const problem = { ...error.diagnostic, summary: `cannot install the role ${role.name}: ${error.message}` };
      if (!options.ignoreErrors || workshop.signal.aborted) throw new FettleError(problem);
      workshop.report({ ...problem, severity: 'warning' });
    }
  }
}

function isCurrent({ name, version }: RoleRequirement, path: string): boolean {
  const target = join(path, name);
  return existsSync(join(target, INSTALL_INFO)) && (!version || version === installedVersion(target));
}

function isInstalled(role: RoleRequirement, path: string, { say, report }: Workshop): boolean {
  const target = join(path, role.name);
  if (namesIn(target).length === 0) return false;
  if (!existsSync(join(target, INSTALL_INFO))) {
    throw galaxyError('role-exists', `${target} exists, and was not installed by this command`, '--force replaces it');
  }
  const current = { ...role, version: installedVersion(target) };
  if (isCurrent(role, path)) {
    say(`- ${describeRole(current)} is already installed, skipping.`);
  } else {
    const summary = `${describeRole(current)} is already installed; --force changes it to ${role.version}`;
    report({ severity: 'warning', code: 'role-version', summary });
  }
  return true;
}

/** Gives the dependencies that need installing too. */
async function install(role: RoleRequirement, options: Options, workshop: Workshop): Promise<RoleRequirement[]> {
  const target = join(options.path, role.name);
  const isFile = existsSync(target) && !existsSync(`${target}/`);
  if (isFile || (namesIn(target).length > 0 && !metaFile(target))) {
    throw galaxyError('not-a-role', `${target} exists and is not a role`, 'move it away first');
  }
  if (existsSync(join(target, INSTALL_INFO))) {
    workshop.say(
      `- changing role ${role.name} from ${installedVersion(target) ?? ''} to ${role.version ?? 'unspecified'}`,
    );
  }
  const { folder, version = '' } = await fetchRole(role, options, workshop);
  const dependencies = options.noDeps ? [] : dependenciesOf(folder);
  workshop.say(`- extracting ${role.name} to ${target}`);
  replaceFolder(target, (fresh) => {
    copyFolder(realpathSync(folder), fresh);
    if (lstatSync(join(fresh, 'meta')).isSymbolicLink()) throw galaxyError('not-a-role', 'its meta folder is a link');
    const info = fromPlain({ install_date: formatEpoch('%c', Date.now() / 1000, { utc: true }), version });
    rmSync(join(fresh, INSTALL_INFO), { force: true });
    writeFileSync(join(fresh, INSTALL_INFO), dumpYaml(info));
  });
  workshop.say(`- ${describeRole({ ...role, version })} was installed successfully`);
  return dependencies;
}

function dependenciesOf(folder: string): RoleRequirement[] {
  const [main = '', requirements] = [metaFile(folder), metaFile(folder, 'requirements')];
  const required = requirements ? readData(requirements) : [];
  const entries = [
    ...listAt(readDict(main), 'dependencies'),
    ...(isList(required) ? required : listAt(required, 'roles')),
  ];
  return entries.map(parseRole).filter(canBeFetched);
}
