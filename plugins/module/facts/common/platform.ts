import type { Survey } from 'fettle/internal';
import { type Script, sh } from 'fettle/plugin';
import { NAME_OUTPUTS, nameFacts } from '../../shared/host-names.ts';
import type { Collector, Facts, Request } from '../shared/collector.ts';

/** Prints the path and version of the Python that modules would use. `-V` exits before the interpreter starts up. */
function pythonVersion({ interpreters }: Request): Script {
  return sh`for p in ${interpreters}; do command -v "$p" && "$p" -V 2>&1 && break; done`;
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
