import { posix } from 'node:path';
import { copyLabel, type Platform } from 'fettle/internal';
import { type Script, sh } from 'fettle/plugin';
import type { UserArgs } from './user-options.ts';

/** Old versions of useradd, and every usermod, create only the last part of a home's path. */
export function makeParents(home: string): Script {
  return sh`umask 022; mkdir -p -- ${posix.dirname(home)}`;
}

/** Where Ansible makes a home itself, it copies the skeleton's SELinux labels with the files. It needs $home. */
export function labelHome({ selinux }: Platform, { skeleton = '/etc/skel' }: UserArgs): Script[] {
  if (!selinux) return [];
  const label = copyLabel(sh`"$(stat -c %C "$item")"`, [sh`"$home/$item"`]);
  return [
    sh`[ ! -d ${skeleton} ] || (cd -- ${skeleton} && find . | while IFS= read -r item; do
  [ ! -e "$home/$item" ] && [ ! -h "$home/$item" ] || ${label} || exit
done) || exit`,
  ];
}

/** Gives an account the home that it lacks, as useradd would have. The folder is root's alone until it is filled. */
export function createHome(load: Script, args: UserArgs, platform: Platform): Script {
  const { skeleton = '/etc/skel', umask } = args;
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
${labelHome(platform, args)}
find . -depth -exec chown -h "$ids" {} + && chmod "$mode" .`;
}
