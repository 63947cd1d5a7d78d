export const packages = ['cron', 'iptables', 'locales', 'openssh-client', 'procps', 'tzdata'];

const KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAINxdsJT9C7bv4qfSzhI87OanhrjoHEZn85y9w69TaQt4';

// There is no running systemd here: see the scenario systemd-host for that module. No kernel module is loaded either.
export const setup = `
  cat >/etc/init.d/sample <<'END'
#!/bin/sh
case $1 in status) [ -e /run/sample ] || exit 3 ;; start) touch /run/sample ;; stop) rm -f /run/sample; esac
END
  chmod +x /etc/init.d/sample
  touch /opt/first /opt/second
  update-alternatives --install /usr/local/bin/sample sample /opt/first 50
  echo '# de_DE ISO-8859-1' >/etc/locale.gen`;

export const steps = [
  { module: 'setup', args: {} },
  { module: 'getent', args: { database: 'passwd', key: 'root' } },
  { module: 'service_facts', args: {} },
  { module: 'service', args: { name: 'sample', state: 'started', use: 'sysvinit' }, undo: 'rm -f /run/sample' },
  { module: 'sysvinit', args: { name: 'sample', state: 'started' }, undo: 'rm -f /run/sample' },
  { module: 'group', args: { name: 'crew' }, undo: 'groupdel crew || :' },
  { module: 'user', args: { name: 'ann', groups: 'crew', shell: '/bin/bash' }, undo: 'userdel -r ann || :' },
  { module: 'authorized_key', args: { user: 'ann', key: KEY }, undo: 'rm -rf /home/ann/.ssh' },
  { module: 'known_hosts', args: { name: 'a', key: `a ${KEY}`, path: '/tmp/hosts' }, undo: 'rm -f /tmp/hosts' },
  { module: 'cron', args: { name: 'tidy', hour: 3, job: 'tidy' }, undo: 'crontab -r || :' },
  { module: 'hostname', args: { name: 'localhost' }, undo: 'echo old >/etc/hostname' },
  {
    module: 'timezone',
    args: { name: 'Etc/UTC' },
    undo: 'ln -sf /usr/share/zoneinfo/Asia/Tokyo /etc/localtime; echo Asia/Tokyo >/etc/timezone',
  },
  { module: 'sysctl', args: { name: 'vm.swappiness', value: 10, reload: false }, undo: ': >/etc/sysctl.conf' },
  {
    module: 'mount',
    args: { path: '/mnt/sample', src: 'tmpfs', fstype: 'tmpfs', state: 'mounted' },
    undo: 'umount /mnt/sample; : >/etc/fstab',
  },
  {
    module: 'alternatives',
    args: { name: 'sample', path: '/opt/second' },
    undo: 'update-alternatives --remove sample /opt/second',
  },
  {
    module: 'pam_limits',
    args: { domain: 'ann', limit_type: 'soft', limit_item: 'nofile', value: 4096 },
    undo: ': >/etc/security/limits.conf',
  },
  { module: 'locale_gen', args: { name: 'de_DE' }, undo: 'rm -f /usr/lib/locale/locale-archive' },
  {
    module: 'iptables',
    args: { chain: 'INPUT', protocol: 'tcp', destination_port: 81, jump: 'DROP' },
    undo: 'iptables -F',
  },
];
