import type { Survey } from 'fettle/internal';
import { type Script, sh } from 'fettle/plugin';
import { type Collector, type Facts, type Request, words } from '../shared/collector.ts';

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

/** Prints the path and version of the Python that modules would use. `-V` exits before the interpreter starts up. */
function pythonVersion({ interpreters }: Request): Script {
  return sh`for p in ${interpreters}; do command -v "$p" && "$p" -V 2>&1 && break; done`;
}

export function nameFacts(survey: Survey) {
  const nodename = survey.output('uname').split('\n')[3] ?? '';
  const names = words(survey.lines('fqdn')[0]).slice(1);
  const fqdn = names.find((name) => name.includes('.')) ?? names[0] ?? nodename;
  return { nodename, hostname: nodename.split('.')[0], fqdn, domain: fqdn.split('.').slice(1).join('.') };
}

/** A 64-bit kernel can run a 32-bit system, whose programs then have their stacks below 4 GiB. */
function architectureFacts(machine: string, processStatus = ''): Facts {
  const stackStart = Number(processStatus.split(' ')[27]);
  const is64 = stackStart ? stackStart > 2 ** 32 : /64|s390x/.test(machine);
  const isIntel32 = /^i([3-6]86|86pc)$/.test(machine);
  const isIntel = isIntel32 || machine === 'x86_64';
  return {
    machine,
    architecture: isIntel32 ? 'i386' : machine,
    userspace_bits: is64 ? '64' : '32',
    userspace_architecture: isIntel ? (is64 ? 'x86_64' : 'i386') : undefined,
  };
}

function findPython(survey: Survey) {
  const found = /^(.*)\nPython ((\d+)\.(\d+)\.(\d+)(?:(a|b|rc)(\d+))?\S*)/m.exec(survey.output('python'));
  if (!found) return undefined;
  const [, executable, text, major, minor, micro, stage, serial = 0] = found;
  const releaselevel = stage ? { a: 'alpha', b: 'beta', rc: 'candidate' }[stage] : 'final';
  const numbers = { major: Number(major), minor: Number(minor), micro: Number(micro) };
  return { executable, text, version: { ...numbers, releaselevel: releaselevel ?? 'final', serial: Number(serial) } };
}

export const platform: Collector = {
  needs: (request) => ({
    files: ['/var/lib/dbus/machine-id', '/etc/machine-id', '/proc/self/stat'],
    outputs: { ...NAME_OUTPUTS, python: pythonVersion(request) },
  }),
  parse(survey, scene) {
    const [kernel, version, machine = ''] = survey.output('uname').split('\n');
    return {
      system: scene.platform.kernel,
      kernel,
      kernel_version: version,
      ...architectureFacts(machine, survey.value('/proc/self/stat')),
      ...nameFacts(survey),
      python_version: findPython(survey)?.text,
      machine_id: survey.value('/var/lib/dbus/machine-id') ?? survey.value('/etc/machine-id'),
    };
  },
};

export const python: Collector = {
  needs: (request) => ({ outputs: { python: pythonVersion(request) } }),
  parse(survey) {
    const found = findPython(survey);
    if (!found) return {};
    const { executable, version } = found;
    return {
      python: { version, version_info: Object.values(version), executable, has_sslcontext: true, type: 'cpython' },
    };
  },
};
