import { FettleError, type Span } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { getOrAdd } from '../helpers/memoize.ts';
import type { PythonVersion } from '../plugin/fallback.ts';
import type { Builtins, PluginKind, PluginKinds } from '../plugin/kinds.ts';
import type { Found } from '../template/model/contracts.ts';
import { Catalogued } from './catalogued.ts';
import type { PluginFinder } from './finder.ts';
import type { PluginFile } from './plugin-files.ts';
import { type Candidate, NameResolver } from './resolver.ts';

/** The plugins of a user's file, by name. A kind with one to a file gives it under `file.name`. */
export type LoadPluginFile = (kind: PluginKind, file: PluginFile) => Promise<ReadonlyMap<string, unknown>>;

interface Entry {
  readonly candidates: readonly Candidate[];
  /** The plugin once it has loaded, and a promise of it until then. */
  loaded?: { value: unknown };
}

/** Finds plugins by the names that playbooks use, and loads each when it is first needed. */
export class PluginRegistry {
  readonly catalogued: Catalogued;
  readonly #resolver: NameResolver;
  readonly #entries = new Map<string, Entry>();
  readonly #files = new Map<string, Promise<ReadonlyMap<string, unknown>>>();
  readonly #usersOwn = new Set<unknown>();

  constructor(
    builtins: Builtins,
    readonly finder: PluginFinder,
    private readonly loadFile: LoadPluginFile,
    sentToPython: readonly string[],
  ) {
    this.catalogued = new Catalogued(builtins);
    this.#resolver = new NameResolver(builtins, finder, sentToPython);
  }

  /** A playbook's or role's folder, whose plugins can be used from now on. */
  addFolder(folder: string): void {
    if (this.finder.addFolder(folder)) this.#entries.clear();
  }

  /** Without loading anything. `collections` are tried first for a short name, as the keyword of that name asks. */
  has(kind: PluginKind, name: string, collections: readonly string[] = []): boolean {
    return this.#entry(kind, name, collections).candidates.length > 0;
  }

  /** The user's file that a name leads to; undefined for a built-in. */
  fileOf(kind: PluginKind, name: string, collections: readonly string[] = []): PluginFile | undefined {
    const [first] = this.#entry(kind, name, collections).candidates;
    return typeof first === 'object' ? first.file : undefined;
  }

  /** Whether `find` would first run a user's file. */
  wouldLoad(kind: PluginKind, name: string, collections: readonly string[] = []): boolean {
    const { loaded, candidates } = this.#entry(kind, name, collections);
    return !loaded && candidates.some((one) => typeof one === 'object' && !this.#files.has(`${kind} ${one.file.path}`));
  }

  isUsersOwn(plugin: object): boolean {
    return this.#usersOwn.has(plugin);
  }

  find<Kind extends PluginKind>(
    kind: Kind,
    name: string,
    collections: readonly string[] = [],
  ): Found<PluginKinds[Kind]> {
    return this.#loaded(kind, this.#entry(kind, name, collections));
  }

  /** Whether `findForWindows` has something to load. */
  differsOnWindows(name: string, collections: readonly string[]): boolean {
    return this.#entryForWindows(name, collections).candidates.length > 0;
  }

  /** A module in PowerShell that takes the place of what `find` gives, on Windows hosts alone. */
  findForWindows(name: string, collections: readonly string[]): Found<PluginKinds['module']> {
    return this.#loaded('module', this.#entryForWindows(name, collections));
  }

  async require<Kind extends PluginKind>(kind: Kind, name: string, span?: Span): Promise<PluginKinds[Kind]> {
    const plugin = await this.find(kind, name);
    if (plugin) return plugin;
    const known = this.names(kind);
    throw new FettleError({
      code: `unknown-${kind}`,
      summary: `there is no ${kind} plugin named "${name}"`,
      span,
      hint: didYouMean(name, known) ?? (known.length < 20 ? `there are ${known.join(', ')}` : undefined),
    });
  }

  /** Undefined unless the name leads to a built-in module. */
  pythonVersionOf(name: string, collections: readonly string[] = []): PythonVersion | undefined {
    const origin = this.#resolver.originOf(name, collections);
    if (!origin) return undefined;
    const { collection, file } = origin;
    const candidates = file && [{ file: { ...file, isFallback: true }, name: file.name }];
    return {
      name: `${collection}.${origin.name}`,
      installation:
        collection === 'ansible.builtin'
          ? 'install ansible-core on the controller'
          : `run fettle-galaxy collection install ${collection}`,
      load: candidates && (() => this.#load('module', candidates) as Promise<PluginKinds['module']>),
    };
  }

  /** Those of the built-ins and of the project's own files; collections are not searched. */
  names(kind: PluginKind): string[] {
    return this.#resolver.names(kind);
  }

  #entry(kind: PluginKind, name: string, collections: readonly string[]): Entry {
    const key = `${kind} ${name} ${collections}`;
    return getOrAdd(this.#entries, key, () => ({ candidates: this.#resolver.resolve(kind, name, collections) }));
  }

  #entryForWindows(name: string, collections: readonly string[]): Entry {
    const resolve = () => ({ candidates: this.#resolver.resolveForWindows(name, collections) });
    return getOrAdd(this.#entries, `windows ${name} ${collections}`, resolve);
  }

  #loaded<Kind extends PluginKind>(kind: Kind, entry: Entry): Found<PluginKinds[Kind]> {
    if (entry.candidates.length === 0) return undefined;
    entry.loaded ??= {
      value: this.#load(kind, entry.candidates).then((value) => {
        entry.loaded = { value };
        return value;
      }),
    };
    return entry.loaded.value as Found<PluginKinds[Kind]>;
  }

  async #load(kind: PluginKind, candidates: readonly Candidate[]): Promise<unknown> {
    for (const candidate of candidates) {
      if (typeof candidate === 'function') return (await candidate()).default;
      const loading = getOrAdd(this.#files, `${kind} ${candidate.file.path}`, () =>
        this.loadFile(kind, candidate.file),
      );
      const plugin = (await loading).get(candidate.name);
      if (!plugin) continue;
      this.#usersOwn.add(plugin);
      return plugin;
    }
    return undefined;
  }
}
