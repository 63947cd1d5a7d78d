import { type Dict, Float, sh } from 'fettle/plugin';
import { askHost } from '../../shared/ask-host.ts';
import { assignments, words } from '../../shared/fields.ts';
import type { Collector } from '../shared/collector.ts';

export const selinux: Collector = {
  needs: { files: ['/sys/fs/selinux/enforce', '/sys/fs/selinux/policyvers', '/etc/selinux/config'] },
  parse(survey) {
    const enforce = survey.value('/sys/fs/selinux/enforce');
    const config = assignments(survey.value('/etc/selinux/config'));
    const enabled = enforce !== undefined && {
      status: 'enabled',
      policyvers: Number(survey.value('/sys/fs/selinux/policyvers') ?? 0),
      config_mode: config.get('SELINUX') ?? 'unknown',
      mode: enforce === '1' ? 'enforcing' : 'permissive',
      type: config.get('SELINUXTYPE') ?? 'unknown',
    };
    // Roles test selinux_python_present to learn whether the status can be trusted.
    return { selinux: enabled || { status: 'disabled' }, selinux_python_present: true };
  },
};

export const apparmor: Collector = {
  needs: { paths: ['/sys/kernel/security/apparmor'] },
  parse: ({ paths }) => ({ apparmor: { status: paths.has('/sys/kernel/security/apparmor') ? 'enabled' : 'disabled' } }),
};

export const fips: Collector = {
  needs: { files: ['/proc/sys/crypto/fips_enabled'] },
  parse: (survey) => ({ fips: survey.value('/proc/sys/crypto/fips_enabled') === '1' }),
};

export const capabilities: Collector = {
  needs: { outputs: { capabilities: sh`have capsh && capsh --print` } },
  parse(survey) {
    const current = /^Current: (.*)/m.exec(survey.output('capabilities'))?.[1]?.trim();
    if (current === undefined) return { system_capabilities: 'N/A', system_capabilities_enforced: 'N/A' };
    if (current === '=ep') return { system_capabilities: [], system_capabilities_enforced: 'False' };
    // Ansible's list is whatever follows the first "=", and roles' conditions are tuned to that.
    const listed = (current.split('=')[1] ?? '').split(',').map((name) => name.trim());
    return { system_capabilities: listed, system_capabilities_enforced: 'True' };
  },
};

export const cmdline: Collector = {
  needs: { files: ['/proc/cmdline'] },
  parse(survey) {
    const text = survey.value('/proc/cmdline');
    if (text === undefined) return {};
    const last: Dict = new Map();
    const every: Dict = new Map();
    for (const word of text.match(/(?:"[^"]*"|\S)+/g) ?? []) {
      const [name = '', value = true] = word.split(/=(.*)/);
      const earlier = every.get(name);
      last.set(name, value);
      every.set(name, earlier === undefined || value === true ? value : [earlier, value].flat());
    }
    return { cmdline: last, proc_cmdline: every };
  },
};

export const loadAverage: Collector = {
  needs: {
    outputs: { load: sh`[ -r /proc/loadavg ] && read -r load </proc/loadavg && echo "$load" || sysctl -n vm.loadavg` },
  },
  parse(survey) {
    const loads = words(survey.output('load').replace('{', '')).slice(0, 3);
    const [one, five, fifteen] = loads.map((load) => new Float(Number(load.replace(',', '.'))));
    return one ? { loadavg: { '1m': one, '5m': five, '15m': fifteen } } : {};
  },
};

export const chroot: Collector = {
  needs: { outputs: { chroot: sh`${askHost('chroot')}` } },
  parse: (survey) => ({ is_chroot: survey.output('chroot') !== '' }),
};
