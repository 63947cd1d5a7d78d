import { type Catalog, type ModulePlugin, withTraits } from 'fettle/internal';

export default {
  cron: () => import('./cron.ts'),
  getent: () => import('./getent.ts'),
  group: () => import('./group.ts'),
  hostname: () => import('./hostname.ts'),
  iptables: () => import('./iptables.ts'),
  known_hosts: () => import('./known-hosts.ts'),
  service: () => import('./service.ts'),
  service_facts: () => import('./service-facts.ts'),
  systemd: withTraits(() => import('./systemd.ts'), { aliasOf: 'systemd_service' }),
  systemd_service: () => import('./systemd.ts'),
  sysvinit: () => import('./sysvinit.ts'),
  user: () => import('./user.ts'),
  'ansible.posix.authorized_key': () => import('./authorized-key.ts'),
  'ansible.posix.mount': () => import('./mount.ts'),
  'ansible.posix.sysctl': () => import('./sysctl.ts'),
  'community.general.alternatives': () => import('./alternatives.ts'),
  'community.general.locale_gen': () => import('./locale-gen.ts'),
  'community.general.modprobe': () => import('./modprobe.ts'),
  'community.general.pam_limits': () => import('./pam-limits.ts'),
  'community.general.timezone': () => import('./timezone.ts'),
} satisfies Catalog<ModulePlugin>;
