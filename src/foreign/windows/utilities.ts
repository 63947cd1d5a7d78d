import { basename, dirname, join } from 'node:path';
import { ansibleCoreFolder } from '../../config/ansible-core.ts';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { entriesOf, isFile } from '../../machine/file-system.ts';
import { PowerShellSource } from '../../session/windows/source.ts';
import type { CSharp } from '../../session/windows/types.ts';
import type { ForeignProject } from '../project.ts';
import { type Language, type Reference, referencesIn, textOfScript } from './requirements.ts';

/** A module utility in PowerShell or C#. */
export class Utility extends PowerShellSource {
  /** Those that it names itself. */
  readonly uses: Utility[] = [];
}

const ADD_TYPE: Reference = { name: 'Ansible.ModuleUtils.AddType', language: 'psm1' };
const IN_CORE = { psm1: 'powershell', cs: 'csharp' };
const IN_COLLECTION = /^ansible_collections\.(\w+\.\w+)\.(.+)/;

const loaded = new WeakMap<ForeignProject, Map<string, Utility>>();

/** What a file needs, each after what that needs in turn. `path` is the file's. */
export function utilitiesFor(project: ForeignProject, references: readonly Reference[], path: string) {
  const all = new Set<Utility>();
  const seen = new Set<Utility>();
  const visit = (utility: Utility) => {
    if (seen.has(utility)) return;
    seen.add(utility);
    utility.uses.forEach(visit);
    all.add(utility);
  };
  loadAll(project, references, path).forEach(visit);
  const sources = [...all].filter(({ name }) => name.endsWith('.cs'));
  const [compiler] = sources.length > 0 ? loadAll(project, [ADD_TYPE], path) : [];
  const csharp: CSharp | undefined = compiler && { compiler, sources };
  return { modules: [...all].filter((utility) => !sources.includes(utility)), csharp };
}

export const becomeUtilities = (project: ForeignProject): CSharp =>
  utilitiesFor(project, [{ name: 'Ansible.Become', language: 'cs' }], 'runas').csharp as CSharp;

function loadAll(project: ForeignProject, references: readonly Reference[], from: string): Utility[] {
  return references.flatMap((reference) => {
    const path = locate(project, reference, from);
    if (path) return [load(project, path, reference.language)];
    if (reference.isOptional) return [];
    throw missing(project, reference, from);
  });
}

function load(project: ForeignProject, path: string, language: Language): Utility {
  const utilities = getOrAdd(loaded, project, () => new Map());
  const known = utilities.get(path);
  if (known) return known;
  const utility = new Utility(basename(path), textOfScript(project.files.readBytes(path)));
  // Two utilities may name each other.
  utilities.set(path, utility);
  try {
    utility.uses.push(...loadAll(project, referencesIn(utility.text, language), path));
  } catch (error) {
    utilities.delete(path);
    throw error;
  }
  return utility;
}

/** In a collection, or else in the project's module_utils and then in the user's ansible-core. */
function locate(project: ForeignProject, { name, language }: Reference, from: string): string | undefined {
  const under = (folder: string, dotted: string) => [`${join(folder, ...dotted.split('.'))}.${language}`].find(isFile);
  const [, dots, relative = ''] = /^(\.+)(.+)/.exec(name) ?? [];
  if (dots) return under(join(dirname(from), '../'.repeat(dots.length - 1)), relative);
  const [, collection, rest = ''] = IN_COLLECTION.exec(name) ?? [];
  const home = collection && project.collections.find(collection);
  if (collection) return home ? under(home, rest) : undefined;
  const core = ansibleCoreFolder(project.settings);
  const folders = [...project.plugins.finder.subfolders('module_utils'), ...project.settings.moduleUtils];
  if (core) folders.push(join(core, 'ansible/module_utils', IN_CORE[language]));
  const wanted = `${name}.${language}`.toLowerCase();
  return folders.flatMap((folder) =>
    entriesOf(folder).flatMap((entry) => (entry.name.toLowerCase() === wanted ? [join(folder, entry.name)] : [])),
  )[0];
}

function missing({ settings }: ForeignProject, { name }: Reference, from: string): FettleError {
  const [, collection] = IN_COLLECTION.exec(name) ?? [];
  const hint = collection
    ? `is ${collection} installed, and recent enough? fettle-galaxy collection install ${collection}`
    : ansibleCoreFolder(settings) || name.startsWith('.')
      ? 'check its spelling, or put it in module_utils/'
      : "Ansible's own utilities come from ansible-core: install that on the controller";
  return new FettleError({
    code: 'bad-plugin',
    summary: `${from} needs the module utility ${name}, which was not found`,
    hint,
  });
}
