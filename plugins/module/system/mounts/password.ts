// Any user can read a program's arguments, so a share's password travels in the environment or in a private file.
import { type Script, sh } from 'fettle/plugin';
import { formatEntry, type MountEntry } from '../../shared/mount-table.ts';

const SHARES = ['cifs', 'smb3'];
/** A comma belongs to the value when it is doubled or in quotes. */
const PASSWORD = /(?:^|,)pass(?:word)?(2?)=((?:"[^"]*"|,,|[^,])+)/g;

export const namesPassword = (opts: string): boolean => opts.search(PASSWORD) >= 0;
export const hasPassword = ({ fstype, opts }: MountEntry): boolean => SHARES.includes(fstype) && namesPassword(opts);

/** Prints a warning where mount.cifs would go on without `password2`. */
export function secondPasswordCheck({ fstype, opts }: MountEntry): Script {
  if (!SHARES.includes(fstype) || !/(^|,)pass(word)?2=/.test(opts)) return sh`:`;
  const helper = `/sbin/mount.${fstype}`;
  const warning = `${helper} is too old to take password2 privately, so this mount was made without it`;
  return sh`[ ! -x ${helper} ] || grep -q PASSWD2 ${helper} || echo ${warning}`;
}

/** Sets the variables that mount.cifs reads. */
function passwordVariables({ opts }: MountEntry): Script[] {
  return Array.from(
    opts.matchAll(PASSWORD),
    ([, second, value = '']) => sh`export ${second ? 'PASSWD2' : 'PASSWD'}=${value.replaceAll(',,', ',')};`,
  );
}

/**
 * util-linux would hand the options to mount.cifs as an argument, wherever it read them. Without that helper, and with
 * BusyBox, which has no -V and may not call helpers, they go straight from an fstab to the kernel. That file loses its
 * name before it is written, so that it cannot be left behind however the script ends.
 */
export function mountWithPassword(entry: MountEntry): Script {
  const { src, path, fstype, opts } = entry;
  const others = opts.replace(PASSWORD, '').replace(/^,/, '') || 'defaults';
  return sh`(if [ -x ${`/sbin/mount.${fstype}`} ] && mount -V >/dev/null 2>&1; then
  ${passwordVariables(entry)} exec mount -t ${fstype} -o ${others} -- ${src} ${path}
fi
table=$(mktemp) && exec 3>"$table" && rm -f "$table" || exit
printf '%s\n' ${formatEntry(entry)} >&3 && mount -i -T /proc/self/fd/3 -- ${path})`;
}
