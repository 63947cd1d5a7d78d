import type { Needs, Survey } from 'fettle/internal';
import { sh } from 'fettle/plugin';
import { type Collector, lastPart, words } from '../shared/collector.ts';

/** Best first, where a host has several and its family does not decide. */
const PACKAGE_MANAGERS: readonly (readonly [path: string, name: string])[] = [
  ['/usr/bin/swupd', 'swupd'],
  ['/usr/sbin/pkg', 'pkgng'],
  ['/usr/sbin/pkg_add', 'openbsd_pkg'],
  ['/usr/bin/xbps-install', 'xbps'],
  ['/usr/bin/emerge', 'portage'],
  ['/sbin/apk', 'apk'],
  ['/usr/bin/apk', 'apk'],
  ['/opt/homebrew/bin/brew', 'homebrew'],
  ['/usr/local/bin/brew', 'homebrew'],
  ['/opt/local/bin/port', 'macports'],
  ['/usr/pkg/bin/pkgin', 'pkgin'],
  ['/opt/local/bin/pkgin', 'pkgin'],
  ['/bin/opkg', 'opkg'],
  ['/usr/bin/pacman', 'pacman'],
  ['/usr/sbin/urpmi', 'urpmi'],
  ['/usr/bin/zypper', 'zypper'],
  ['/usr/bin/apt-get', 'apt'],
  ['/usr/bin/dnf5', 'dnf5'],
  ['/usr/bin/dnf', 'dnf'],
  ['/usr/bin/yum', 'yum'],
];

function redHatManager({ paths, links }: Survey): string {
  if (paths.has('/run/ostree-booted')) return 'atomic_container';
  const dnf = ['/usr/bin/dnf', '/usr/bin/microdnf'].find((path) => paths.has(path));
  if (dnf) return links.get(dnf)?.endsWith('dnf5') ? 'dnf5' : 'dnf';
  return paths.has('/usr/bin/yum') ? 'yum' : 'unknown';
}

export const packageManager: Collector = {
  needs: () => ({
    paths: [...PACKAGE_MANAGERS.map(([path]) => path), '/usr/bin/microdnf', '/run/ostree-booted'],
    links: ['/usr/bin/dnf', '/usr/bin/microdnf'],
  }),
  parse(survey, { known: { os_family: family } }) {
    if (family === 'RedHat') return { pkg_mgr: redHatManager(survey) };
    if (family === 'Debian') return { pkg_mgr: 'apt' };
    const found = PACKAGE_MANAGERS.find(([path]) => survey.paths.has(path))?.[1] ?? 'unknown';
    return { pkg_mgr: family === 'Altlinux' && found === 'apt' ? 'apt_rpm' : found };
  },
};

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
  if (programs.has('systemctl') && lastPart(links.get('/sbin/init') ?? '') === 'systemd') return 'systemd';
  if (paths.has('/etc/init.d')) return 'sysvinit';
  return paths.has('/etc/dinit.d') ? 'dinit' : 'service';
}

export const serviceManager: Collector = {
  needs: INIT_NEEDS,
  parse: (survey, { platform }) => ({
    service_mgr: managerByProcess(survey) ?? managerByFiles(survey, platform.kernel),
  }),
};

export const systemd: Collector = {
  needs: { outputs: { systemd: sh`[ -d /run/systemd/system ] && systemctl --version` } },
  parse(survey) {
    const [title, features] = survey.lines('systemd');
    return title ? { systemd: { version: Number.parseInt(words(title)[1] ?? '', 10), features } } : {};
  },
};
