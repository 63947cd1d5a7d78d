import { type Script, sh } from 'fettle/plugin';
import { operand } from '../../shared/index.ts';
import { mountExplicitly, optionsWord } from './password.ts';
import type { MountEntry } from './table.ts';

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

export const remountExplicitly = (entry: MountEntry): Script =>
  sh`mount -o remount,${optionsWord(entry)} -- ${entry.src} ${entry.path}`;

const fstabFlag = (fstab: string | undefined) => (fstab === undefined ? [] : ['-T', fstab]);

/** When the new options need a fresh mount and that fails, the old line of fstab is mounted again. */
export function mountAgain(entry: MountEntry, fstab: string | undefined): Script {
  const { path } = entry;
  return sh`${remountExplicitly(entry)} && exit
umount -- ${path} || exit
${mountExplicitly(entry)} || { rc=$?; mount ${fstabFlag(fstab)} -- ${path} 2>/dev/null; exit $rc; }`;
}

/** With options of its own it must not fall back on a fresh mount, which would quietly use those of fstab. */
export function remount(path: string, opts: string, fstab: string | undefined): Script {
  const mount = sh`mount ${fstabFlag(fstab)}`;
  if (opts !== 'defaults') return sh`${mount} -o ${`remount,${opts}`} -- ${path}`;
  return sh`${mount} -o remount -- ${path} || { umount -- ${path} && ${mount} -- ${path}; }`;
}

export const unmount = (path: string): Script => sh`umount -- ${path}`;
