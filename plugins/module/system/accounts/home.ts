import { posix } from 'node:path';
import { type Script, sh } from 'fettle/plugin';
import type { UserArgs } from './user-options.ts';

/** Old versions of useradd, and every usermod, create only the last part of a home's path. */
export function makeParents(home: string): Script {
  return sh`umask 022; mkdir -p -- ${posix.dirname(home)}`;
}

/** Gives an account the home that it lacks, as useradd would have. The folder is root's alone until it is filled. */
export function createHome(load: Script, { skeleton = '/etc/skel', umask }: UserArgs): Script {
  return sh`${load}
[ -n "$home" ] && [ ! -e "$home" ] || exit 0
mask=022 mode=
[ ! -r /etc/login.defs ] || while read -r setting value _; do
  case $setting in UMASK) mask=$value ;; HOME_MODE) mode=$value; esac
done </etc/login.defs
${umask === undefined ? sh`` : sh`mask=${umask}`}
[ -n "$mode" ] || mode=$(printf %o $((0777 & ~0$mask))) || exit
(umask 022; mkdir -p -- "$(dirname -- "$home")") && mkdir -m 700 -- "$home" && cd -- "$home" || exit
for item in ${skeleton}/* ${skeleton}/.[!.]* ${skeleton}/..?*; do
  [ ! -e "$item" ] && [ ! -h "$item" ] || cp -RPp -- "$item" . || exit
done
find . -depth -exec chown -h "$ids" {} + && chmod "$mode" .`;
}
