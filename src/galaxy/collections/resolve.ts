import { satisfies } from '../shared/versions.ts';
import { galaxyError } from '../shared/workshop.ts';
import type { Candidate } from './sources.ts';

const MOST_ATTEMPTS = 20_000;

export interface Need {
  readonly name: string;
  readonly range: string;
  /** The collection that needs it; undefined for one that was asked for. */
  readonly by?: Candidate;
}

export interface Supplier {
  /** The versions of a collection that meet all the needs, best first. */
  candidates(name: string, needs: readonly Need[]): AsyncIterable<Candidate>;
  needsOf(candidate: Candidate): Promise<Need[]>;
}

type Chosen = ReadonlyMap<string, Candidate>;

/** A failure names the collections whose choice led to it: trying other versions of the rest cannot help. */
type Attempt = { readonly chosen: Chosen } | { readonly blame: ReadonlySet<string> };

/** Chooses one version of each collection so that every need is met, going back on a choice when it must. */
export async function resolveVersions(wanted: readonly Need[], supplier: Supplier): Promise<Candidate[]> {
  let attempts = 0;
  let firstConflict: readonly Need[] | undefined;

  async function solve(needs: readonly Need[], chosen: Chosen): Promise<Attempt> {
    if (++attempts > MOST_ATTEMPTS) throw galaxyError('too-many-versions', 'the versions are too tangled', 'pin some');
    const broken = needs.find(({ name, range }) => !satisfies(chosen.get(name)?.version ?? '*', range));
    const name = (broken ?? needs.find((need) => !chosen.has(need.name)))?.name;
    if (name === undefined) return { chosen };
    const relevant = needs.filter((need) => need.name === name);
    const blame = new Set([name, ...relevant.flatMap(({ by }) => by?.name ?? [])]);
    for await (const candidate of broken ? [] : supplier.candidates(name, relevant)) {
      const result = await solve(
        [...needs, ...(await supplier.needsOf(candidate))],
        new Map(chosen).set(name, candidate),
      );
      if ('chosen' in result || !result.blame.has(name)) return result;
      for (const culprit of result.blame) blame.add(culprit);
    }
    firstConflict ??= relevant;
    return { blame };
  }

  const result = await solve(wanted, new Map());
  if ('chosen' in result) return [...result.chosen.values()];
  const reasons = (firstConflict ?? []).map(
    ({ range, by }) => `${range} (${by ? `for ${by.name}:${by.version}` : 'asked for'})`,
  );
  throw galaxyError(
    'unsatisfiable',
    `no available version of ${firstConflict?.[0]?.name} matches ${reasons.join(' and ')}`,
    'check the name and the server; pre-releases need --pre',
  );
}
