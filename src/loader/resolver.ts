import { extname } from 'node:path';
import { getOrAdd } from '../helpers/memoize.ts';
import { isFile } from '../machine/file-system.ts';
import { shortName, splitQualified } from '../playbook/collections.ts';
import type { CatalogEntry } from '../plugin/catalog.ts';
import type { Builtins, PluginKind } from '../plugin/kinds.ts';
import { withShortNames } from './catalogued.ts';
import type { PluginFinder } from './finder.ts';
import { holdsMany, isForWindows, JAVASCRIPT, mentions, type PluginFile, windowsPathOf } from './plugin-files.ts';

/** Somewhere a plugin may come from: a built-in's loader, or a user's file and the name to look for in it. */
export type Candidate = CatalogEntry<unknown> | { readonly file: PluginFile; readonly name: string };

type Fits = (file: PluginFile) => boolean;

const MOST_REDIRECTS = 10;
const LEGACY = 'ansible.legacy';

const servesWindows = (one: Candidate) => typeof one === 'object' && isFile(windowsPathOf(one.file));

/** Says which plugin a name means. */
export class NameResolver {
  readonly #builtins = new Map<PluginKind, Map<string, Candidate>>();

  constructor(
    private readonly builtins: Builtins,
    private readonly finder: PluginFinder,
    /** The `python_modules` setting. */
    private readonly sentToPython: readonly string[],
  ) {}

  /** Best first. There are several only for filters and tests, whose files must be loaded to know for sure. */
  resolve(kind: PluginKind, name: string, collections: readonly string[]): Candidate[] {
    // Mitogen's strategies are Ansible's own with a quicker way to reach hosts.
    const mitogen = kind === 'strategy' && /^mitogen(?:_(\w+))?$/.exec(shortName(name));
    if (mitogen) return this.#builtIn(kind, mitogen[1] ?? 'linear');
    const qualified = splitQualified(name);
    if (qualified && qualified.collection !== LEGACY)
      return this.#qualified(kind, qualified.collection, qualified.rest, 0);
    const found = this.#search(kind, name, collections, () => true);
    if (!found.some((one) => typeof one === 'object' && isForWindows(one.file))) return found;
    // A module in PowerShell does not hide its namesake from other hosts.
    const others = this.#search(kind, name, collections, (file) => !isForWindows(file));
    return others.some((other) => !servesWindows(other)) ? others : found;
  }

  /** The module in PowerShell that a short name means on a Windows host, if `resolve` gives another. */
  resolveForWindows(name: string, collections: readonly string[]): Candidate[] {
    if ((splitQualified(name)?.collection ?? LEGACY) !== LEGACY) return [];
    const [found] = this.resolve('module', name, collections);
    // A user's module in fettle's own language says for itself which hosts it serves.
    if (typeof found === 'object' && (servesWindows(found) || JAVASCRIPT.includes(extname(found.file.path)))) return [];
    return this.#search('module', name, collections, isForWindows).filter(servesWindows);
  }

  /** Where Ansible keeps the built-in module that a name leads to, and the file if that is installed. */
  originOf(name: string, collections: readonly string[]) {
    const [found] = this.resolve('module', name, collections);
    const [key] =
      Object.entries(this.builtins.module).find(
        ([key, load]) => load === found && shortName(key) === shortName(name),
      ) ?? [];
    if (!key) return undefined;
    const { collection, rest } = splitQualified(key) ?? { collection: 'ansible.builtin', rest: key };
    const files =
      collection === 'ansible.builtin' ? this.finder.inAnsibleCore() : this.finder.inCollection('module', collection);
    return { collection, name: rest, file: files.find((file) => file.name === rest) };
  }

  /** The names of built-ins and of the project's own files. */
  names(kind: PluginKind): string[] {
    const local = holdsMany(kind) ? [] : this.finder.local(kind).map(({ name }) => name);
    return [...new Set([...this.#catalog(kind).keys(), ...local])];
  }

  /** For a short name, or one in ansible.legacy. It passes over those of the user's files that do not fit. */
  #search(kind: PluginKind, name: string, collections: readonly string[], fits: Fits): Candidate[] {
    const legacy = splitQualified(name)?.rest;
    if (legacy) return this.#unqualified(kind, legacy, fits);
    const inCollection = (collection: string) =>
      this.resolve(kind, `${collection}.${name}`, []).filter((one) => typeof one === 'function' || fits(one.file));
    return firstFound([
      ...collections.map((collection) => () => inCollection(collection)),
      () => this.#unqualified(kind, name, fits),
    ]);
  }

  #unqualified(kind: PluginKind, name: string, fits: Fits): Candidate[] {
    const own = [...this.#among(this.finder.local(kind).filter(fits), kind, name), ...this.#builtIn(kind, name)];
    // A user's module takes the place of a built-in action too, and a built-in of either kind ends the search.
    if (kind === 'action' && own.length === 1 && typeof own[0] === 'function') {
      const modules = this.finder.local('module').filter((file) => !isForWindows(file));
      return this.#among(modules, 'module', name).length > 0 ? [] : own;
    }
    if (own.length > 0 || holdsMany(kind) || this.#isNativeModule(kind, name)) return own;
    return firstFound([
      () => this.#qualified(kind, 'ansible.builtin', name, 0),
      () => this.#formerlyBuiltIn(kind, name),
    ]);
  }

  #formerlyBuiltIn(kind: PluginKind, name: string): Candidate[] {
    if (kind === 'action' && this.#among(this.finder.local('module'), 'module', name).length > 0) return [];
    const homes = this.finder.homesOfShortNames();
    // An action goes with the module of its own collection, not with a namesake in another.
    const home = homes.find(
      (collection) =>
        this.#among(this.finder.inCollection(kind === 'action' ? 'module' : kind, collection), kind, name).length > 0,
    );
    return home ? this.#qualified(kind, home, name, 0) : [];
  }

  #qualified(kind: PluginKind, collection: string, rest: string, redirects: number): Candidate[] {
    const isCore = collection === 'ansible.builtin';
    const name = isCore ? rest : `${collection}.${rest}`;
    const native = this.#builtIn(kind, name);
    if (native.length > 0 || this.#isNativeModule(kind, name)) return native;
    if (isCore) return kind === 'module' ? this.#among(this.finder.inAnsibleCore(), kind, rest) : [];
    const files = this.#among(
      this.finder.inCollection(kind, collection),
      kind,
      holdsMany(kind) ? shortName(rest) : rest,
    );
    if (files.length > 0) return files;
    const redirect =
      this.finder.routing(kind, collection, rest)?.get('redirect') ??
      (kind === 'action' &&
        (this.finder.routing('module', collection, rest)?.get('action_plugin') ??
          this.finder.platformAction(collection, rest)));
    const target = typeof redirect === 'string' && redirects < MOST_REDIRECTS ? splitQualified(redirect) : undefined;
    return target ? this.#qualified(kind, target.collection, target.rest, redirects + 1) : [];
  }

  #builtIn(kind: PluginKind, name: string): Candidate[] {
    const load = this.#catalog(kind).get(name);
    const isSent = kind === 'module' && this.sentToPython.some((sent) => shortName(sent) === shortName(name));
    return load && !isSent ? [load] : [];
  }

  /** A native module does the work of its Python action plugin too, and a native action that of its module. */
  #isNativeModule(kind: PluginKind, name: string): boolean {
    const other = kind === 'action' ? 'module' : kind === 'module' ? 'action' : undefined;
    return other !== undefined && this.#builtIn(other, name).length > 0;
  }

  #catalog(kind: PluginKind): Map<string, Candidate> {
    return getOrAdd(this.#builtins, kind, () => withShortNames(Object.entries<Candidate>(this.builtins[kind])));
  }

  #among(files: readonly PluginFile[], kind: PluginKind, name: string): Candidate[] {
    if (holdsMany(kind)) return files.filter((file) => mentions(file, name)).map((file) => ({ file, name }));
    // Ansible marks a deprecated plugin with an underscore.
    const file = files.find((file) => file.name === name) ?? files.find((file) => file.name === `_${name}`);
    return file ? [{ file, name: file.name }] : [];
  }
}

function firstFound(searches: readonly (() => Candidate[])[]): Candidate[] {
  for (const search of searches) {
    const found = search();
    if (found.length > 0) return found;
  }
  return [];
}
