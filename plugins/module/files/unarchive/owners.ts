import { type FileStatus, lookUpIds } from 'fettle/internal';
import type { ReadOnlyHost } from 'fettle/plugin';
import type { Args } from './options.ts';

/** What a tar archive says of a member's owner. A listing gives either the name or the id. */
export interface Owned {
  readonly uname?: string;
  readonly gname?: string;
  readonly uid?: number;
  readonly gid?: number;
}

/** Only root restores owners: by name where the host knows it, and otherwise by id. With neither, it says `ifUnknown`. */
export async function ownerTest(
  host: ReadOnlyHost,
  files: readonly Owned[],
  args: Args,
  { ifUnknown }: { ifUnknown: boolean },
) {
  if ((await host.platform()).uid !== 0) return () => true;
  const keyOf = ({ uname, gname }: Owned) => `${uname}\0${gname}`;
  const lookUps = Array.from(new Map(files.map((file) => [keyOf(file), file])), async ([key, { uname, gname }]) => {
    return [key, await lookUpIds(host, { owner: uname || undefined, group: gname || undefined })] as const;
  });
  const ids = new Map(await Promise.all(lookUps));
  const agrees = (wanted?: number, found?: number) => (wanted === undefined ? ifUnknown : wanted === found);
  return (file: Owned, status: FileStatus | undefined) =>
    (args.owner !== undefined || agrees(ids.get(keyOf(file))?.ownerId ?? file.uid, status?.uid)) &&
    (args.group !== undefined || agrees(ids.get(keyOf(file))?.groupId ?? file.gid, status?.gid));
}
