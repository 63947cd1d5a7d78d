import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ansibleCoreFolder } from '../config/ansible-core.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import { isFile, isFolder } from '../machine/file-system.ts';
import { bytesToText } from '../text/bytes.ts';
import { importsOf } from './imports.ts';
import { type ForeignProject, ownPython } from './project.ts';

export interface PythonSource {
  /** As it is imported. */
  readonly name: string;
  readonly path: string;
  readonly text: string;
  readonly isPackage: boolean;
  readonly imports: readonly string[];
}

/** A module with all that it may import from the controller. */
export interface Bundle {
  readonly main: PythonSource;
  readonly sources: readonly PythonSource[];
  /** What the host's Python may import once, for all tasks. It has the last word on the standard library. */
  readonly preload: readonly string[];
}

const BASIC = 'ansible.module_utils.basic';
/** Since 2.19, ansible-core imports its JSON formats by names that it puts together. */
const IMPORTED_UNSEEN = ['c2m', 'm2c'].map(
  (way) => `ansible.module_utils._internal._json._profiles._module_legacy_${way}`,
);
/** ansible-core's own starts another Python on files that it expects on the host's disk. */
const ALWAYS_OURS = 'ansible.module_utils.common.respawn';
const IN_COLLECTION = /^ansible_collections\.(\w+\.\w+)\.(.+)/;
const BARE_PACKAGE = /^ansible(\.(module_utils|modules|legacy))?$|^ansible_collections(\.\w+){0,2}$/;

const parentOf = (name: string) => name.slice(0, Math.max(name.lastIndexOf('.'), 0));
const isSent = (name: string) => /^ansible(_collections)?(\.|$)/.test(name);

export function pythonSource(name: string, path: string, text = '', isPackage = false): PythonSource {
  return { name, path, text, isPackage, imports: importsOf(text, isPackage ? name : parentOf(name)) };
}

/** Finds what Python modules import: in the project and its collections, in the user's ansible-core, then in ours. */
export class PythonSources {
  readonly #found = new Map<string, PythonSource | undefined>();
  readonly #bundles = new Map<PythonSource, Bundle>();
  #folders: string[] = [];

  constructor(private readonly project: ForeignProject) {}

  bundle(main: PythonSource): Bundle {
    this.#noticeNewFolders();
    return getOrAdd(this.#bundles, main, () => this.#gather(main));
  }

  /** A role that is included later brings its module_utils with it. */
  #noticeNewFolders(): void {
    const folders = [...this.project.plugins.finder.subfolders('module_utils'), ...this.project.settings.moduleUtils];
    if (folders.length === this.#folders.length) return;
    this.#folders = folders;
    this.#bundles.clear();
    for (const [name, source] of this.#found) if (!source) this.#found.delete(name);
  }

  #gather(main: PythonSource): Bundle {
    const sources = [main];
    const names = new Set([BASIC, ...IMPORTED_UNSEEN, parentOf(main.name), ...main.imports]);
    for (const name of names) {
      if (!isSent(name) || name === main.name) continue;
      names.add(parentOf(name));
      if (!this.#found.has(name)) this.#found.set(name, this.#find(name));
      const source = this.#found.get(name);
      if (source) sources.push(source);
      for (const imported of source?.imports ?? []) names.add(imported);
    }
    const isBasicOwn = this.#folders.some((folder) => isFile(join(folder, 'basic.py')));
    const standard = [...names].filter((name) => name && !isSent(name));
    return { main, sources, preload: isBasicOwn ? standard : [...standard, BASIC, ...IMPORTED_UNSEEN] };
  }

  #find(name: string): PythonSource | undefined {
    if (name === 'ansible')
      return pythonSource(name, name, `__version__ = "${this.project.settings.ansibleVersion}"`, true);
    if (BARE_PACKAGE.test(name)) return pythonSource(name, name, '', true);
    const [, collection, rest] = IN_COLLECTION.exec(name) ?? [];
    if (collection && rest) return this.#inCollection(name, collection, rest);
    const [, utility] = /^ansible\.module_utils\.(.+)/.exec(name) ?? [];
    if (!utility) return undefined;
    const ours = ownPython('library/ansible/module_utils');
    if (name === ALWAYS_OURS) return sourceIn([ours], name, utility);
    const core = ansibleCoreFolder(this.project.settings);
    return sourceIn([...this.#folders, ...(core ? [join(core, 'ansible/module_utils')] : []), ours], name, utility);
  }

  #inCollection(name: string, collection: string, rest: string): PythonSource | undefined {
    const folder = this.project.collections.find(collection);
    const source = folder && sourceIn([folder], name, rest);
    if (source) return source;
    const [, utility] = /^plugins\.module_utils\.([\w.]+)$/.exec(rest) ?? [];
    // Most names that come here are of classes and functions, and a collection's runtime.yml can be long.
    if (!utility || this.#found.get(parentOf(name))?.isPackage === false) return undefined;
    const redirect = this.project.plugins.finder.routing('module_utils', collection, utility)?.get('redirect');
    if (typeof redirect !== 'string') return undefined;
    const target = isSent(redirect)
      ? redirect
      : redirect.replace(/^(\w+\.\w+)\./, 'ansible_collections.$1.plugins.module_utils.');
    return pythonSource(name, name, `import sys\nimport ${target}\nsys.modules[__name__] = sys.modules["${target}"]`);
  }
}

/** A folder without an __init__.py is a package too, if no file is found. */
function sourceIn(folders: readonly string[], name: string, dotted: string): PythonSource | undefined {
  const stems = folders.map((folder) => join(folder, ...dotted.split('.')));
  const path = stems.flatMap((stem) => [join(stem, '__init__.py'), `${stem}.py`]).find(isFile);
  if (path) return pythonSource(name, path, bytesToText(readFileSync(path)), path.endsWith('/__init__.py'));
  const folder = stems.find(isFolder);
  return folder === undefined ? undefined : pythonSource(name, folder, '', true);
}
