import type { Survey } from 'fettle/internal';
import type { Collector } from '../shared/collector.ts';

const DMI = '/sys/devices/virtual/dmi/id';
const CONTAINERS = ['docker', 'lxc', 'podman', 'openvz', 'containerd'];

/** A file, what to look for in it, and the technology that the host is then a guest of. The first to match is the type. */
type Sign = readonly [path: string, pattern: RegExp, technology: string];

const CONTAINER_SIGNS: readonly Sign[] = [
  ['/proc/1/cgroup', /\/docker(\/|-[0-9a-f]+\.scope)/, 'docker'],
  ['/proc/1/cgroup', /\/lxc\/|\/machine\.slice\/machine-lxc/, 'lxc'],
  ['/proc/1/cgroup', /\/system\.slice\/containerd\.service/, 'containerd'],
  ['/proc/1/environ', /(^|\0)container=lxc/, 'lxc'],
  ['/proc/1/environ', /(^|\0)container=podman/, 'podman'],
  ['/proc/1/environ', /(^|\0)container=[^\0]/, 'container'],
];

const MACHINE_SIGNS: readonly Sign[] = [
  [`${DMI}/sys_vendor`, /^oVirt$/, 'oVirt'],
  [`${DMI}/product_family`, /^RHV$/, 'RHV'],
  [`${DMI}/product_name`, /^RHEV Hypervisor$/, 'RHEV'],
  [`${DMI}/product_name`, /^(KVM|KVM Server|Bochs|AHV)$/, 'kvm'],
  [`${DMI}/product_name`, /^VMware/, 'VMware'],
  [`${DMI}/product_name`, /^OpenStack (Compute|Nova)$/, 'openstack'],
  [`${DMI}/bios_vendor`, /^Xen$/, 'xen'],
  [`${DMI}/bios_vendor`, /^innotek GmbH$/, 'virtualbox'],
  [`${DMI}/bios_vendor`, /^(Amazon EC2|DigitalOcean|Hetzner)$/, 'kvm'],
  [`${DMI}/sys_vendor`, /^(QEMU|Amazon EC2|DigitalOcean|Google|Scaleway|Nutanix)$/, 'kvm'],
  [`${DMI}/sys_vendor`, /^KubeVirt$/, 'KubeVirt'],
  [`${DMI}/sys_vendor`, /^Microsoft Corporation$/, 'VirtualPC'],
  [`${DMI}/sys_vendor`, /^Parallels Software International/, 'parallels'],
  [`${DMI}/sys_vendor`, /^OpenStack Foundation$/, 'openstack'],
  [`${DMI}/product_name`, /^BHYVE$/, 'bhyve'],
  ['/proc/cpuinfo', /^model name.*QEMU Virtual CPU/m, 'kvm'],
  ['/proc/cpuinfo', /^(vendor_id.*User Mode Linux|model name.*UML)/m, 'uml'],
  ['/proc/cpuinfo', /^machine.*CHRP IBM pSeries .emulated by qemu./m, 'kvm'],
  ['/proc/cpuinfo', /^vendor_id.*IBM\/S390/m, 'ibm_systemz'],
];

type Finding = readonly [technology: string, role: 'guest' | 'host'];

function* matching(survey: Survey, signs: readonly Sign[]): Generator<Finding> {
  for (const [path, pattern, name] of signs) if (pattern.test(survey.value(path) ?? '')) yield [name, 'guest'];
}

function* findings(survey: Survey): Generator<Finding> {
  const { paths } = survey;
  yield* matching(survey, CONTAINER_SIGNS);
  if (paths.has('/proc/vz') && !paths.has('/proc/lve')) yield ['openvz', paths.has('/proc/bc') ? 'host' : 'guest'];
  const container = survey.value('/run/systemd/container');
  if (container) yield [container, 'guest'];
  if (paths.has('/.dockerenv') || paths.has('/.dockerinit')) yield ['docker', 'guest'];
  if (paths.has('/proc/xen')) {
    yield ['xen', survey.value('/proc/xen/capabilities')?.includes('control_d') ? 'host' : 'guest'];
  }
  yield* matching(survey, MACHINE_SIGNS);
  const modules = survey.value('/proc/modules') ?? '';
  if (/^kvm /m.test(modules)) yield ['kvm', 'host'];
  if (/^vboxdrv /m.test(modules)) yield ['virtualbox', 'host'];
  if (/^virtio /m.test(modules)) yield ['kvm', 'guest'];
  if (paths.has('/dev/kvm')) yield ['kvm', 'host'];
}

export const virtual: Collector = {
  needs: () => ({
    files: [
      ...[...CONTAINER_SIGNS, ...MACHINE_SIGNS].map(([path]) => path),
      ...['/run/systemd/container', '/proc/xen/capabilities', '/proc/modules'],
    ],
    paths: ['/proc/vz', '/proc/lve', '/proc/bc', '/.dockerenv', '/.dockerinit', '/proc/xen', '/dev/kvm'],
  }),
  parse(survey) {
    const found = [...findings(survey)];
    const inRole = (wanted: string) => new Set(found.filter(([, role]) => role === wanted).map(([name]) => name));
    const guest = inRole('guest');
    if (CONTAINERS.some((name) => guest.has(name))) guest.add('container');
    const [type, role] = found[0] ?? ['NA', 'NA'];
    return {
      virtualization_type: type,
      virtualization_role: role,
      virtualization_tech_guest: [...guest],
      virtualization_tech_host: [...inRole('host')],
    };
  },
};
