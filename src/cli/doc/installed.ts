import { extname, join } from 'node:path';
import { PythonSource } from '../../foreign/documentation/python-source.ts';
import { holdsMany } from '../../loader/plugin-files.ts';
import { entriesOf } from '../../machine/file-system.ts';
import type { PluginKind } from '../../plugin/kinds.ts';
import type { Project } from '../../project/project.ts';

/** The file of each plugin in a collection, by its qualified name. Filters and tests are known by their documentation. */
export function pluginsInCollection({ plugins, collections }: Project, kind: PluginKind, collection: string) {
  const isCore = collection === 'ansible.builtin';
  const code =
    isCore && kind === 'module' ? plugins.finder.inAnsibleCore() : plugins.finder.inCollection(kind, collection);
  const hasDocumentation = (path: string) => new PythonSource(path).string('DOCUMENTATION') !== undefined;
  const named = holdsMany(kind) || isCore ? code.filter(({ path }) => hasDocumentation(path)) : code;
  const home = collections.find(collection);
  const described = home ? yamlFilesIn(join(home, 'plugins', kind === 'module' ? 'modules' : kind)) : [];
  // Of several files with one name, the first one wins.
  return new Map([...named, ...described].reverse().map(({ name, path }) => [`${collection}.${name}`, path]));
}

function yamlFilesIn(folder: string) {
  return entriesOf(folder)
    .filter(({ name }) => /^\w+\.ya?ml$/.test(name))
    .map(({ name }) => ({ name: name.slice(0, -extname(name).length), path: join(folder, name) }));
}
