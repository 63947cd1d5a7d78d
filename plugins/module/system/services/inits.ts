import { sh } from 'fettle/plugin';
import type { Init } from './init-scripts.ts';

export const sysv: Init = {
  exists: (name) => sh`[ -x /etc/init.d/${name} ]`,
  script: (name) => sh`/etc/init.d/${name}`,
  // `service` gives the script a clean environment, where the host has it.
  control: (name) =>
    sh`sh -c 'command -v service >/dev/null && exec service "$0" "$@"; exec "/etc/init.d/$0" "$@"' ${name}`,
  levels: (name) => sh`for link in /etc/rc?.d/S??${name} /etc/rc.d/rc?.d/S??${name} /etc/init.d/rc?.d/S??${name}; do
  [ -e "$link" ] && level=\${link%.d/S*} && echo "\${level##*/rc}"
done`,
  setEnabled: (name, enabled, levels) => sh`if command -v update-rc.d >/dev/null; then
  set -- /etc/rc?.d/[SK]??${name}; [ -e "$1" ] || update-rc.d ${name} defaults || exit
  update-rc.d ${name} ${enabled ? 'enable' : 'disable'} ${levels}
elif command -v chkconfig >/dev/null; then
  chkconfig --add ${name} && chkconfig ${levels.length > 0 ? ['--level', levels.join('')] : []} ${name} ${enabled ? 'on' : 'off'}
else
  echo 'the host has neither update-rc.d nor chkconfig' >&2; exit 127
fi`,
};

export const openrc: Init = {
  allowsMissing: true,
  knowsRestart: true,
  exists: (name) => sh`rc-service --exists ${name}`,
  control: (name) => sh`rc-service ${name}`,
  levels: (name) => sh`for link in /etc/runlevels/*/${name}; do
  [ -h "$link" ] && level=\${link%/*} && echo "\${level##*/}"
done`,
  setEnabled: (name, enabled, levels) => sh`rc-update ${enabled ? 'add' : 'delete'} ${name} ${levels}`,
};

/** The BSDs have no run levels, so a service that is enabled is said to be in the default one. */
export const freebsd: Init = {
  knowsRestart: true,
  exists: (name) => sh`{ [ -x /etc/rc.d/${name} ] || [ -x /usr/local/etc/rc.d/${name} ]; }`,
  // The prefix "one" acts whether or not the service is enabled.
  control: (name) => sh`sh -c 'name=$0 action=$1; shift; exec service "$name" "one$action" "$@"' ${name}`,
  levels: (name) => sh`service ${name} enabled >/dev/null && echo default`,
  setEnabled: (name, enabled) => sh`service ${name} ${enabled ? 'enable' : 'disable'}`,
};

export const openbsd: Init = {
  knowsRestart: true,
  exists: (name) => sh`[ -x /etc/rc.d/${name} ]`,
  control: (name) => sh`sh -c '[ "$1" = status ] && set -- check; exec rcctl -f "$1" "$0"' ${name}`,
  levels: (name) => sh`rcctl get ${name} status && echo default`,
  setEnabled: (name, enabled) => sh`rcctl ${enabled ? 'enable' : 'disable'} ${name}`,
};
