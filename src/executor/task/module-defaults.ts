import { join } from 'node:path';
import { isFile } from '../../machine/file-system.ts';
import { coreName, shortName, splitQualified } from '../../playbook/collections.ts';
import { Fields } from '../../playbook/fields.ts';
import type { Project } from '../../project/project.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { Deferred } from '../../values/deferred.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict } from '../../values/value.ts';
import { renderMapping } from './arguments.ts';
import type { Job } from './job.ts';

/** The arguments that `module_defaults` gives a module. An inner entry for a name replaces an outer one whole. */
export function defaultsFor(module: string, { task, services }: Job, templar: Templar): Dict | undefined {
  const { moduleDefaults, collections } = task.lineage;
  if (moduleDefaults.length === 0) return undefined;
  const [forGroups, forModule] = [new Map<string, Dict>(), new Map<string, Dict>()];
  for (const { value, span } of moduleDefaults) {
    const written = value instanceof Deferred ? renderMapping(value, templar, '"module_defaults"', span) : value;
    const entries = Fields.of('"module_defaults"', { value: written, span });
    for (const key of entries.keys()) {
      const group = /^group\/(.*)/.exec(key)?.[1];
      if (
        !(group ? isInGroup(services.project, module, group, collections) : isSameModule(services.project, key, module))
      )
        continue;
      const given = entries.located(key);
      const args = renderMapping(given.value ?? new Map(), templar, `the defaults of ${key}`, given.span);
      (group ? forGroups : forModule).set(shortName(key), args);
    }
  }
  // The name that the task uses beats the module's other names.
  const own = forModule.get(shortName(module)) ?? [];
  return new Map([...forGroups.values(), ...forModule.values(), own].flatMap((args) => [...args]));
}

function isSameModule({ plugins }: Project, a: string, b: string): boolean {
  const [first, second] = [a, b].map((name) => (coreName(name) === name ? splitQualified(name)?.collection : 'core'));
  const canonical = (name: string) => plugins.catalogued.traitsOf(shortName(name)).aliasOf ?? shortName(name);
  return canonical(a) === canonical(b) && (!first || !second || first === second);
}

/** Groups are listed in a collection's meta/runtime.yml. A short group name means one in the module's own collection. */
function isInGroup(
  project: Project,
  module: string,
  group: string,
  searched: readonly string[],
  seen = new Set<string>(),
): boolean {
  const qualified = splitQualified(group);
  const home = splitQualified(module)?.collection;
  const owners = qualified ? [qualified.collection] : home ? [home] : searched;
  return owners.some((owner) => {
    const id = `${owner}.${shortName(group)}`;
    if (seen.has(id)) return false;
    seen.add(id);
    const qualify = (name: string) => (splitQualified(name) ? name : `${owner}.${name}`);
    return membersOf(project, owner, shortName(group)).some(({ value, span }) => {
      if (!isDict(value)) return isSameModule(project, qualify(str(value)), module);
      const extended = new Fields(value, span).mapping('metadata')?.oneOrMore('extend_group') ?? [];
      return extended.some((other) => isInGroup(project, module, qualify(str(other.value)), searched, seen));
    });
  });
}

function membersOf(project: Project, collection: string, group: string) {
  const path = join(project.collections.find(collection) ?? '/nonexistent', 'meta/runtime.yml');
  const runtime = isFile(path) ? project.files.readData(path) : null;
  return isDict(runtime) ? (new Fields(runtime).mapping('action_groups')?.list(group) ?? []) : [];
}
