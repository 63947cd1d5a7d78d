import { fileURLToPath } from 'node:url';

const fixture = (name) => fileURLToPath(new URL(`../../test/packages/fixtures/${name}`, import.meta.url));

/** The python3- packages are for Ansible. */
export const packages = [
  'dnf',
  'zypper',
  'rpm',
  'createrepo-c',
  'gpg',
  'zip',
  'python3-venv',
  'python3-apt',
  'python3-debian',
];

export const setup = `
  ${fixture('make-apt-repository')}
  ${fixture('make-rpm-repository')}
  ${fixture('make-wheels')} /srv/wheels
  python3 -m venv /srv/venv
  printf '[global]\\nno-index = true\\nfind-links = /srv/wheels\\n' >/srv/venv/pip.conf
  dpkg -i /srv/debs/zz-extra_1.0.deb`;

const key = fixture('key.asc');

export const steps = [
  { module: 'apt', args: { name: 'zz-tool' }, undo: 'dpkg -P zz-tool' },
  { module: 'apt', label: 'apt, latest', args: { name: 'zz-tool', state: 'latest' } },
  { module: 'package', args: { name: 'zz-lib', state: 'present' }, undo: 'dpkg -P zz-lib' },
  {
    module: 'apt_repository',
    args: { repo: 'deb file:/srv/more stable main', filename: 'more', update_cache: false },
    undo: 'rm -f /etc/apt/sources.list.d/more.list',
  },
  {
    module: 'deb822_repository',
    args: { name: 'other', uris: 'file:/srv/other', suites: 'stable', components: 'main' },
    undo: 'rm -f /etc/apt/sources.list.d/other.sources',
  },
  {
    module: 'apt_key',
    args: { file: key, id: 'AE73E85775E2C924' },
    undo: 'rm -f /etc/apt/trusted.gpg /etc/apt/trusted.gpg.d/AE73*',
  },
  {
    module: 'debconf',
    args: { name: 'zz', question: 'zz/a', vtype: 'string', value: 'new' },
    undo: 'echo zz zz/a string old | debconf-set-selections',
  },
  {
    module: 'dpkg_selections',
    args: { name: 'zz-extra', selection: 'hold' },
    undo: 'echo zz-extra install | dpkg --set-selections',
  },
  { module: 'package_facts', args: { manager: 'apt' } },
  { module: 'dnf', args: { name: 'zz-tool', use_backend: 'dnf4' }, undo: 'rpm -e zz-tool; :' },
  { module: 'zypper', args: { name: 'zz-lib' }, undo: 'rpm -e zz-lib; :' },
  { module: 'rpm_key', args: { key }, undo: 'rpm -e gpg-pubkey; :' },
  {
    module: 'yum_repository',
    args: { name: 'more', description: 'More', baseurl: 'file:///srv/more', enabled: false },
    undo: 'rm -f /etc/yum.repos.d/more.repo',
  },
  {
    module: 'pip',
    args: { name: 'zz-tool', virtualenv: '/srv/venv' },
    undo: 'rm -rf /srv/venv/lib/*/site-packages/zz_tool*',
  },
];
