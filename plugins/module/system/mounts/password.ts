// Any user can read a program's arguments, so a share's password travels in the environment.
import { type Script, sh } from 'fettle/plugin';
import type { MountEntry } from './table.ts';

const SHARES = ['cifs', 'smb3'];
const PASSWORD = /^pass(?:word)?=(.+)/s;

/** A doubled comma or a quote may put a comma inside a value, so such options are left whole. */
function splitPassword({ fstype, opts }: MountEntry): { others: string; password: string } | undefined {
  if (!SHARES.includes(fstype) || /,,|"/.test(opts)) return undefined;
  const options = opts.split(',');
  const [password, second] = options.flatMap((option) => PASSWORD.exec(option)?.[1] ?? []);
  if (password === undefined || second !== undefined) return undefined;
  return { password, others: options.filter((option) => !PASSWORD.test(option)).join(',') || 'defaults' };
}

/** The environment that the scripts below need. It is not PASSWD, which would also apply to a line of fstab. */
export function passwordEnvironment(entry: MountEntry): Record<string, string> {
  const split = splitPassword(entry);
  return split ? { FETTLE_MOUNT_PASSWORD: split.password } : {};
}

/** All the options as one word, of which the script's own text holds no password. */
export function optionsWord(entry: MountEntry): Script {
  const split = splitPassword(entry);
  return split ? sh`${split.others}",password=$FETTLE_MOUNT_PASSWORD"` : sh`${entry.opts}`;
}

/** mount.cifs reads PASSWD. BusyBox, which has no -V, and a mount without that helper can only take an argument. */
export function mountExplicitly(entry: MountEntry): Script {
  const { src, path, fstype } = entry;
  const mount = (options: Script) => sh`mount -t ${fstype} -o ${options} -- ${src} ${path}`;
  const split = splitPassword(entry);
  if (!split) return mount(optionsWord(entry));
  return sh`if [ -x ${`/sbin/mount.${fstype}`} ] && mount -V >/dev/null 2>&1
then PASSWD=$FETTLE_MOUNT_PASSWORD ${mount(sh`${split.others}`)}
else ${mount(optionsWord(entry))}; fi`;
}
