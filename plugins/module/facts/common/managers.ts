import type { Survey } from 'fettle/internal';
import { sh } from 'fettle/plugin';
import { words } from '../../shared/fields.ts';
import { INIT_NEEDS, managerByFiles, managerByProcess } from '../../shared/init-system.ts';
import type { Collector } from '../shared/collector.ts';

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
