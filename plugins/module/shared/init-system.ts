// Which service manager a host has.
import { type Needs, nameOf, type Survey } from 'fettle/internal';

const SYSTEMD_MARKS = ['/run/systemd/system', '/dev/.run/systemd', '/dev/.systemd'];
const INIT_NAMES = new Map([
  ['procd', 'openwrt_init'],
  ['runit-init', 'runit'],
  ['svscan', 'svc'],
  ['openrc-init', 'openrc'],
]);

export const INIT_NEEDS = {
  files: ['/proc/1/comm'],
  links: ['/sbin/init'],
  paths: [...SYSTEMD_MARKS, '/sbin/initctl', '/etc/init', '/sbin/openrc', '/etc/init.d', '/etc/dinit.d'],
  programs: ['systemctl'],
} as const satisfies Needs;

const isSystemdRunning = ({ programs, paths }: Survey): boolean =>
  programs.has('systemctl') && SYSTEMD_MARKS.some((mark) => paths.has(mark));

/** What the name of process 1 suggests, unless that is only "init" or a container's shell. */
export function managerByProcess(survey: Survey): string | undefined {
  const name = survey.value('/proc/1/comm');
  return name === undefined || name === 'init' || name.endsWith('sh') ? undefined : (INIT_NAMES.get(name) ?? name);
}

/** The service manager that is installed, whether or not it runs. */
export function managerByFiles(survey: Survey, kernel: string): string {
  const { paths, programs, links } = survey;
  if (kernel === 'Darwin') return 'launchd';
  if (/BSD|DragonFly/.test(kernel)) return 'bsdinit';
  if (isSystemdRunning(survey)) return 'systemd';
  if (paths.has('/sbin/initctl') && paths.has('/etc/init')) return 'upstart';
  if (paths.has('/sbin/openrc')) return 'openrc';
  if (programs.has('systemctl') && nameOf(links.get('/sbin/init') ?? '') === 'systemd') return 'systemd';
  if (paths.has('/etc/init.d')) return 'sysvinit';
  return paths.has('/etc/dinit.d') ? 'dinit' : 'service';
}
