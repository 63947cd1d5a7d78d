import type { Survey } from 'fettle/internal';
import { sh } from 'fettle/plugin';
import { words } from './fields.ts';

/** Prints the system's release, version, machine and node name, one a line. Recent Linux needs no fork for it. */
const UNAME = sh`k=/proc/sys/kernel
if [ -r $k/arch ]; then
  for f in osrelease version arch hostname; do read -r node <$k/$f; printf '%s\n' "$node"; done
else
  uname -r; uname -v; uname -m; node=$(uname -n); printf '%s\n' "$node"
fi`;

/**
 * Prints the hosts entry of `$node`'s address, by a forward and a reverse lookup. When a short /etc/hosts comes first
 * and lists the name once, the shell can give the resolver's answer itself.
 */
// shellcheck disable=SC2046 The answer is split into words.
const REVERSE_LOOKUP = sh`from_hosts_file() {
  while read -r database source _; do [ "$database" = hosts: ] && break; done </etc/nsswitch.conf
  [ "$source" = files ] || return
  found= count=0
  while read -r address names; do
    [ $((count += 1)) -lt 100 ] || return
    case $address in '#'*) continue; esac
    for name in \${names%%#*}; do [ "$name" = "$node" ] && found=$found\${found:+ }$address; done
  done </etc/hosts
  while read -r address names; do
    [ -n "$found" ] && [ "$address" = "$found" ] && printf '%s %s\n' "$address" "\${names%%#*}" && return
  done </etc/hosts
  return 1
}
from_hosts_file || { set -- $(getent ahosts "$node" || getent hosts "$node"); [ $# -gt 0 ] && getent hosts "$1"; }`;

export const NAME_OUTPUTS = { uname: UNAME, fqdn: REVERSE_LOOKUP };

export function nameFacts(survey: Survey) {
  const nodename = survey.output('uname').split('\n')[3] ?? '';
  const names = words(survey.lines('fqdn')[0]).slice(1);
  const fqdn = names.find((name) => name.includes('.')) ?? names[0] ?? nodename;
  return { nodename, hostname: nodename.split('.')[0], fqdn, domain: fqdn.split('.').slice(1).join('.') };
}
