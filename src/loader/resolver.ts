import { getOrAdd } from '../helpers/memoize.ts';
import { shortName, splitQualified } from '../playbook/collections.ts';
import type { CatalogEntry } from '../plugin/catalog.ts';
import type { Builtins, PluginKind } from '../plugin/kinds.ts';
import { withShortNames } from './catalogued.ts';
import type { PluginFinder } from './finder.ts';
import { holdsMany, mentions, type PluginFile } from './plugin-files.ts';

/** Somewhere a plugin may come from: a built-in's loader, or a user's file and the name to look for in it. */
export type Candidate = CatalogEntry<unknown> | { readonly file: PluginFile; readonly name: string };

const MOST_REDIRECTS = 10;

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
    if (qualified?.collection === 'ansible.legacy') return this.#unqualified(kind, qualified.rest);
    if (qualified) return this.#qualified(kind, qualified.collection, qualified.rest, 0);
    // A built-in module serves Windows too, so a namesake that serves only Windows must not hide it from other hosts.
    const mayHide = (one: Candidate) =>
      typeof one === 'function' ||
      !one.file.path.endsWith('.ps1') ||
      !(this.#catalog('module').has(name) || this.#catalog('action').has(name));
    return firstFound([
      ...collections.map((collection) => () => this.resolve(kind, `${collection}.${name}`, []).filter(mayHide)),
      () => this.#unqualified(kind, name),
    ]);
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

  #unqualified(kind: PluginKind, name: string): Candidate[] {
    const own = [...this.#among(this.finder.local(kind), kind, name), ...this.#builtIn(kind, name)];
    // A user's module takes the place of a built-in action too, and a built-in of either kind ends the search.
    if (kind === 'action' && own.length === 1 && typeof own[0] === 'function') {
      return this.#among(this.finder.local('module'), 'module', name).length > 0 ? [] : own;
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
