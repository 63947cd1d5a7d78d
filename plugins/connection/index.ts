import type { Catalog, ConnectionPlugin } from 'fettle/internal';

const ssh = () => import('./ssh.ts');

export default {
  local: () => import('./local.ts'),
  ssh,
  smart: ssh,
  paramiko: ssh,
  paramiko_ssh: ssh,
  openssh: () => import('./openssh.ts'),
  'ansible.netcommon.network_cli': () => import('./network-cli.ts'),
  winrm: () => import('./winrm.ts'),
  psrp: () => import('./psrp.ts'),
  'community.docker.docker': () => import('./docker.ts'),
  'community.general.chroot': () => import('./chroot.ts'),
  'containers.podman.podman': () => import('./podman.ts'),
  'kubernetes.core.kubectl': () => import('./kubectl.ts'),
} satisfies Catalog<ConnectionPlugin>;
