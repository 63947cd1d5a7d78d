const asPostgres = { become: true, become_user: 'postgres' };
const psql = (query) => ({ ...asPostgres, command: { argv: ['psql', '-Atc', query] } });

/** Each is run in check mode, then twice for real. `shell` and `command` steps show what was left. */
export const COLLECTION_TASKS = [
  {
    ...asPostgres,
    'community.postgresql.postgresql_user': { name: 'shop', password: 'tangerine', role_attr_flags: 'CREATEDB' },
  },
  { ...asPostgres, 'community.postgresql.postgresql_db': { name: 'orders', owner: 'shop', conn_limit: '5' } },
  psql(
    'select datname, datconnlimit, rolname, rolcreatedb from pg_database join pg_roles r on r.oid = datdba order by 1',
  ),
  {
    ...asPostgres,
    'community.postgresql.postgresql_query': { login_db: 'orders', query: 'select 1.5 as a, array[1] as b' },
  },
  { ...asPostgres, 'community.postgresql.postgresql_db': { name: 'orders', state: 'absent' } },
  { 'community.crypto.openssl_privatekey': { path: '/srv/key.pem', size: 2048, mode: '0640' } },
  { 'community.crypto.openssl_csr': { path: '/srv/key.csr', privatekey_path: '/srv/key.pem', common_name: 'a.test' } },
  { 'community.crypto.openssh_keypair': { path: '/srv/id', type: 'ed25519', comment: 'me' } },
  {
    shell:
      'openssl rsa -in /srv/key.pem -check -noout; openssl req -in /srv/key.csr -noout -subject; stat -c "%n %a" /srv/*',
  },
  { 'community.general.git_config': { name: 'user.name', value: 'A B', scope: 'global' } },
  { 'community.general.xml': { path: '/srv/a.xml', xpath: '/a/b', attribute: 'c', value: 'd' } },
  { 'community.general.htpasswd': { path: '/srv/users', name: 'ana', password: 'clementine' } },
  { 'community.general.sudoers': { name: 'backup', user: 'backup', commands: '/bin/tar' } },
  { 'community.general.filesize': { path: '/srv/big', size: '64KiB' } },
  { 'community.general.cronvar': { name: 'MAILTO', value: 'ops' } },
  { 'community.general.interfaces_file': { dest: '/srv/interfaces', iface: 'eth0', option: 'mtu', value: '9000' } },
  { 'community.general.python_requirements_info': { dependencies: ['lxml'] } },
  { 'community.general.capabilities': { path: '/srv/true', capability: 'cap_net_raw+ep' } },
  { 'community.general.dpkg_divert': { path: '/usr/bin/yes' } },
  { 'community.general.read_csv': { path: '/srv/a.csv', key: 'name' } },
  // Its arguments are invalid.
  { 'community.general.kdeconfig': { path: '/srv/kde', values: [{ group: 'a', key: 'b' }] } },
  { shell: 'cat ~/.gitconfig /srv/a.xml /srv/interfaces /etc/sudoers.d/backup; crontab -l; stat -c "%n %a" /srv/*' },
  { debug: { msg: "{{ [[1, 1, 2] | community.general.counter, 'a b' | community.general.unicode_normalize] }}" } },
  { debug: { msg: "{{ query('community.general.cartesian', [1, 2], ['a']) }}" } },
  { debug: { msg: "{{ lookup('community.general.random_string', length=5, override_all='x') }}" } },
];

/** Modules of ansible-core that fettle has no version of, and one that the `python_modules` setting names. */
export const CORE_TASKS = [
  { expect: { command: `sh -c 'printf Name:; read n; echo "hello $n"'`, responses: { 'Name:': 'ana' } } },
  { subversion: { repo: 'file:///srv/svn', dest: '/srv/checkout' } },
  { iptables: { chain: 'INPUT', source: '192.0.2.1', jump: 'DROP' } },
  { lineinfile: { path: '/srv/a.csv', line: 'bo,2' } },
];

export const SETUP = `
  pg_ctlcluster $(ls /etc/postgresql | tail -1) main start
  cd /srv; rm -rf ./*; cp /bin/true .; svnadmin create svn
  echo '<a><b/></a>' >a.xml
  printf 'name,id\\nana,1\\n' >a.csv
  printf 'iface eth0 inet dhcp\\n' >interfaces`;
