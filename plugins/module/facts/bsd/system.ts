import type { Survey } from 'fettle/internal';
import { sh } from 'fettle/plugin';
import { words } from '../../shared/fields.ts';
import type { Collector, Facts } from '../shared/collector.ts';

export const distribution: Collector = {
  needs: { outputs: { release: sh`uname -r; have sw_vers && sw_vers -productVersion` } },
  parse(survey, { platform: { kernel } }) {
    const [release = '', product] = survey.lines('release');
    const version = product ?? /^\d+(\.\d+)?/.exec(release)?.[0] ?? release;
    return {
      distribution: kernel === 'Darwin' ? 'MacOSX' : kernel,
      distribution_release: kernel === 'OpenBSD' ? 'release' : release,
      distribution_version: version,
      distribution_major_version: version.split('.')[0],
      os_family: kernel,
    };
  },
};

const SYSCTL = sh`sysctl hw.ncpu hw.physicalcpu hw.model hw.physmem hw.physmem64 hw.memsize hw.pagesize hw.vendor hw.product \
  machdep.cpu.brand_string vm.stats.vm.v_free_count kern.boottime kern.vm_guest security.jail.jailed`;

/** Systems differ in what separates a name from its value, and each lacks some of the names. */
function settingsOf(survey: Survey): Map<string | undefined, string | undefined> {
  return new Map(
    Array.from(survey.output('sysctl').matchAll(/^([\w.]+) ?[:=] ?(.*)$/gm), ([, name, value]) => [name, value]),
  );
}

function mountFacts(survey: Survey): Facts[] {
  const usage = new Map(
    survey
      .lines('df')
      .map(words)
      .map((fields) => [fields.slice(5).join(' '), fields]),
  );
  const lines = survey.output('mount').matchAll(/^(.+?) on (.+?) (?:type (\S+) )?\((.*)\)$/gm);
  return Array.from(lines, ([, device, mount = '', type, flags = '']) => {
    const options = flags.split(', ');
    const [, total = 0, , available = 0] = usage.get(mount) ?? [];
    return {
      mount,
      device,
      fstype: type ?? options.shift(),
      options: options.join(','),
      size_total: Number(total) * 1024,
      size_available: Number(available) * 1024,
    };
  });
}

export const hardware: Collector = {
  needs: { outputs: { sysctl: SYSCTL, mount: sh`mount`, df: sh`df -Pkl`, epoch: sh`date +%s` } },
  parse(survey) {
    const settings = settingsOf(survey);
    const number = (...names: string[]) => names.map((name) => Number(settings.get(name))).find(Boolean);
    const megabytes = (bytes?: number) => bytes && Math.floor(bytes / 2 ** 20);
    const count = number('hw.ncpu') ?? 1;
    const freePages = number('vm.stats.vm.v_free_count');
    const booted = /\d{9,}/.exec(settings.get('kern.boottime') ?? '')?.[0];
    return {
      processor: settings.get('machdep.cpu.brand_string') ?? Array(count).fill(settings.get('hw.model') ?? ''),
      processor_count: count,
      processor_cores: number('hw.physicalcpu') ?? count,
      processor_vcpus: count,
      memtotal_mb: megabytes(number('hw.memsize', 'hw.physmem64', 'hw.physmem')),
      memfree_mb: megabytes(freePages && freePages * (number('hw.pagesize') ?? 4096)),
      product_name: settings.get('hw.product'),
      system_vendor: settings.get('hw.vendor'),
      uptime_seconds: booted && Number(survey.output('epoch')) - Number(booted),
      mounts: mountFacts(survey),
    };
  },
};

const HYPERVISORS: readonly (readonly [RegExp, string])[] = [
  [/kvm|qemu/i, 'kvm'],
  [/vmware/i, 'VMware'],
  [/vbox|virtualbox/i, 'virtualbox'],
  [/xen|HVM domU/i, 'xen'],
  [/^hv|microsoft/i, 'Hyper-V'],
  [/bhyve/i, 'bhyve'],
];

export const virtual: Collector = {
  needs: { outputs: { sysctl: SYSCTL } },
  parse(survey) {
    const settings = settingsOf(survey);
    const signs = ['kern.vm_guest', 'hw.vendor', 'hw.product'].map((name) => settings.get(name) ?? '').join(' ');
    const guest = HYPERVISORS.filter(([pattern]) => pattern.test(signs)).map(([, name]) => name);
    if (settings.get('security.jail.jailed') === '1') guest.unshift('jails');
    return {
      virtualization_type: guest[0] ?? '',
      virtualization_role: guest[0] ? 'guest' : '',
      virtualization_tech_guest: guest,
      virtualization_tech_host: [],
    };
  },
};
