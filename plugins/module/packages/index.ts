import { type Catalog, type ModulePlugin, withTraits } from 'fettle/internal';

const dnf = () => import('./dnf.ts');

export default {
  apt: () => import('./apt.ts'),
  apt_key: () => import('./apt-key.ts'),
  apt_repository: () => import('./apt-repository.ts'),
  deb822_repository: () => import('./deb822-repository.ts'),
  debconf: () => import('./debconf.ts'),
  dnf,
  dnf5: dnf,
  dpkg_selections: () => import('./dpkg-selections.ts'),
  package: () => import('./package.ts'),
  package_facts: () => import('./package-facts.ts'),
  pip: () => import('./pip.ts'),
  rpm_key: () => import('./rpm-key.ts'),
  yum: withTraits(dnf, { aliasOf: 'dnf' }),
  yum_repository: () => import('./yum-repository.ts'),
  'community.general.apk': () => import('./apk.ts'),
  'community.general.zypper': () => import('./zypper.ts'),
} satisfies Catalog<ModulePlugin>;
