import { flagsOf, operand } from 'fettle/internal';
import { type Script, sh } from 'fettle/plugin';
import type { MountEntry } from '../../shared/mount-table.ts';
import { hasPassword, mountWithPassword, namesPassword } from './password.ts';

function mountExplicitly(entry: MountEntry): Script {
  if (hasPassword(entry)) return mountWithPassword(entry);
  return sh`mount -t ${entry.fstype} -o ${entry.opts} -- ${entry.src} ${entry.path}`;
}

/** The folders that it creates are removed again when the mount fails. */
export function mountNew(entry: MountEntry): Script {
  const path = operand(entry.path);
  return sh`top= folder=${path}
while [ ! -e "$folder" ]; do top=$folder; folder=$(dirname "$folder"); done
[ -z "$top" ] || mkdir -p ${path} || exit
${mountExplicitly(entry)} && exit
rc=$? folder=${path}
while [ -n "$top" ] && rmdir "$folder" && [ "$folder" != "$top" ]; do folder=$(dirname "$folder"); done
exit $rc`;
}

export function remountExplicitly(entry: MountEntry): Script {
  const opts = `remount,${entry.opts}`;
  if (hasPassword(entry)) return mountWithPassword({ ...entry, opts });
  return sh`mount -o ${opts} -- ${entry.src} ${entry.path}`;
}

/** What fstab says of a mount point before the task. */
export interface Listing {
  readonly path: string;
  /** The file, unless it is /etc/fstab. */
  readonly fstab?: string;
  /** Its line there, or else what is mounted. */
  readonly entry?: MountEntry;
}

/** Mounts as fstab says, with `more` options on top. */
function mountListed({ path, fstab, entry }: Listing, more: readonly string[] = []): Script {
  const merged = entry && { ...entry, opts: [entry.opts, ...more].join(',') };
  if (merged && hasPassword(merged)) return mountWithPassword(merged);
  return sh`mount ${flagsOf({ '-T': fstab, '-o': more.join(',') || undefined })} -- ${path}`;
}

/** When the new options need a fresh mount and that fails, the old line of fstab is mounted again. */
export function mountAgain(entry: MountEntry, listing: Listing): Script {
  return sh`${remountExplicitly(entry)} && exit
${unmount(entry.path)} || exit
${mountExplicitly(entry)} || { rc=$?; ${mountListed(listing)} 2>/dev/null; exit $rc; }`;
}

/** With options of its own it must not fall back on a fresh mount, which would quietly use those of fstab. */
export function remount(listing: Listing, opts: string): Script {
  if (!listing.entry && namesPassword(opts)) return sh`echo 'it is neither mounted nor in fstab' >&2; exit 32`;
  if (opts !== 'defaults') return mountListed(listing, ['remount', opts]);
  return sh`${mountListed(listing, ['remount'])} || { ${unmount(listing.path)} && ${mountListed(listing)}; }`;
}

export const unmount = (path: string): Script => sh`umount -- ${path}`;
