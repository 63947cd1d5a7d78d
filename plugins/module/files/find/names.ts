// A listing has only the ids of owners and groups, since looking up each file's names would take most of its time.
import { surveyHost, type TreeEntry } from 'fettle/internal';
import { type ReadOnlyHost, readFile } from 'fettle/plugin';

const [USERS, GROUPS] = ['/etc/passwd', '/etc/group'];

interface LocalNames {
  readonly users: ReadonlyMap<number, string>;
  readonly groups: ReadonlyMap<number, string>;
}

/** Of two names with one id, the first counts. */
function namesById(table = ''): Map<number, string> {
  const entries = table.matchAll(/^([^\s:#+-][^:\n]*):[^:\n]*:(\d+):/gm);
  return new Map(Array.from(entries, ([, name = '', id]) => [Number(id), name] as const).reverse());
}

/** They can be read together with the listing, and nearly always name all that it holds. */
export async function readLocalNames(host: ReadOnlyHost): Promise<LocalNames> {
  const survey = await surveyHost(host, { files: [USERS, GROUPS] });
  return { users: namesById(survey.value(USERS)), groups: namesById(survey.value(GROUPS)) };
}

/** For ids that are not local, one file of each owner and group is asked. */
export async function withNames(
  host: ReadOnlyHost,
  entries: readonly TreeEntry[],
  { users, groups }: LocalNames,
): Promise<TreeEntry[]> {
  const keyOf = ({ status }: TreeEntry) => `${status.uid}:${status.gid}`;
  const namesOf = async ({ path, status: { uid, gid } }: TreeEntry) =>
    users.has(uid) && groups.has(gid)
      ? { owner: users.get(uid), group: groups.get(gid) }
      : (await readFile(host, path)).status;
  const samples = new Map(entries.map((entry) => [keyOf(entry), entry]));
  const named = new Map(
    await Promise.all(Array.from(samples, async ([key, entry]) => [key, await namesOf(entry)] as const)),
  );
  return entries.map((entry) => {
    const { owner = '', group = '' } = named.get(keyOf(entry)) ?? {};
    return { ...entry, status: { ...entry.status, owner, group } };
  });
}
