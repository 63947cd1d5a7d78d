import { getOrAdd } from '../../helpers/memoize.ts';
import type { GalaxyServer } from '../servers/server.ts';
import type { Servers } from '../servers/servers.ts';
import { compareVersions, isPinned, isPrerelease, satisfies } from '../shared/versions.ts';
import type { Workshop } from '../shared/workshop.ts';
import { type CollectionRequirement, parseCollection } from './requirement.ts';
import { type Need, resolveVersions, type Supplier } from './resolve.ts';
import { type Candidate, collectionsAt, releaseOn, versionsOn } from './sources.ts';

export interface SupplyOptions {
  readonly servers: Servers;
  readonly force?: boolean;
  readonly forceWithDeps?: boolean;
  readonly noDeps?: boolean;
  readonly upgrade?: boolean;
  readonly pre?: boolean;
  readonly offline?: boolean;
}

/** Offers what is installed, what was named by a path or URL, and what servers have. Each is looked up once. */
export class CollectionSupplier implements Supplier {
  readonly #located = new Map<string, Promise<Candidate[]>>();
  /** A collection that is named by where it is comes from nowhere else. */
  readonly #fixed = new Map<string, Candidate>();
  readonly #sourceOf = new Map<string, string>();
  readonly #versions = new Map<string, Promise<Map<string, GalaxyServer>>>();
  readonly #releases = new Map<string, Promise<Candidate>>();

  constructor(
    private readonly installed: ReadonlyMap<string, Candidate>,
    private readonly options: SupplyOptions,
    private readonly workshop: Workshop,
  ) {}

  /** One version of each wanted collection and of each dependency. */
  async choose(wanted: readonly CollectionRequirement[]): Promise<Candidate[]> {
    const needs: Need[] = [];
    for (const requirement of wanted) needs.push(...(await this.#needsFor(requirement)));
    return resolveVersions(needs, this);
  }

  async #needsFor(requirement: CollectionRequirement, by?: Candidate): Promise<Need[]> {
    const { type, location, version = '*', server } = requirement;
    if (server) this.#sourceOf.set(location, server);
    if (type === 'galaxy') return [{ name: location, range: version, by }];
    const found = await getOrAdd(this.#located, `${location} ${version}`, () =>
      collectionsAt(requirement, this.workshop),
    );
    // A repository's content can change while its version stays the same.
    for (const candidate of found) {
      this.#fixed.set(candidate.name, type === 'git' ? candidate : this.#unlessInstalled(candidate, by));
    }
    return found.map(({ name }) => ({ name, range: type === 'git' ? '*' : version, by }));
  }

  async needsOf(candidate: Candidate): Promise<Need[]> {
    const needs: Need[] = [];
    for (const [name, range] of this.options.noDeps ? [] : candidate.dependencies) {
      const requirement = parseCollection(name);
      needs.push(...(await this.#needsFor({ ...requirement, version: requirement.version ?? range }, candidate)));
    }
    return needs;
  }

  async *candidates(name: string, needs: readonly Need[]): AsyncGenerator<Candidate> {
    const fits = (version: string) => needs.every(({ range }) => satisfies(version, range));
    const fixed = this.#fixed.get(name);
    if (fixed) return yield* fits(fixed.version) ? [fixed] : [];

    const { upgrade, pre, offline } = this.options;
    const present = this.#isForced(needs.some(({ by }) => !by)) ? undefined : this.installed.get(name);
    const kept = present && fits(present.version) ? present : undefined;
    if (kept && (!upgrade || kept.version === '*')) yield kept;

    const offered = offline ? new Map() : await getOrAdd(this.#versions, name, () => this.#askServers(name));
    const allowsPre = pre || needs.some(({ range }) => isPinned(range));
    const versions = [...offered.keys()].filter((version) => fits(version) && (allowsPre || !isPrerelease(version)));
    const ranked = new Set([...versions, ...(kept && upgrade ? [kept.version] : [])]);
    for (const version of [...ranked].sort(compareVersions).reverse()) {
      const server = offered.get(version);
      if (version === kept?.version || !server) yield* kept && upgrade ? [kept] : [];
      else yield getOrAdd(this.#releases, `${name} ${version}`, () => releaseOn(server, name, version, this.workshop));
    }
  }

  #isForced(wasAskedFor: boolean): boolean {
    return Boolean(this.options.forceWithDeps || (this.options.force && wasAskedFor));
  }

  #unlessInstalled(candidate: Candidate, by: Candidate | undefined): Candidate {
    const present = this.installed.get(candidate.name);
    return present?.version === candidate.version && !this.#isForced(!by) ? present : candidate;
  }

  /** A version comes from the first server that has it. */
  async #askServers(name: string): Promise<Map<string, GalaxyServer>> {
    const answers = this.options.servers.answers((server) => versionsOn(server, name), this.#sourceOf.get(name));
    const offered = new Map<string, GalaxyServer>();
    for await (const [server, versions] of answers) {
      for (const version of versions) if (!offered.has(version)) offered.set(version, server);
    }
    return offered;
  }
}
