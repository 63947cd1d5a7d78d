// Roles of the usual kind on one booted host with real systemd, over SSH.
import { bootSystemdHost, prepareSystemdHost, SYSTEMD_HOST_NEEDS } from '../../test/support/systemd-host.ts';
import { assertSame, recapOf } from '../harness.ts';

export const { packages } = SYSTEMD_HOST_NEEDS;

const HOST = { packages: ['python3', 'python3-apt'], downloads: ['nginx-light', 'logrotate', 'rsyslog'] };

export const prepare = () => prepareSystemdHost(HOST);

const FILES = {
  'site.yml': `
- hosts: all
  become: true
  roles: [base, ssh, web]
`,
  'group_vars/all.yml': `
sshd_settings: {PasswordAuthentication: 'no', X11Forwarding: 'no', MaxAuthTries: 4, LoginGraceTime: 30}
sites: [{name: shop, port: 8081}, {name: blog, port: 8082}]
`,
  'roles/base/tasks/main.yml': `
- apt: {name: [cron, logrotate, rsyslog]}
- template: {src: motd.j2, dest: /etc/motd, mode: '0644'}
- lineinfile: {path: /etc/logrotate.conf, regexp: '^#?compress$', line: compress}
- service: {name: "{{ item }}", state: started, enabled: true}
  loop: [cron, rsyslog]
`,
  'roles/base/templates/motd.j2': '{{ ansible_facts.hostname }} runs {{ ansible_facts.distribution }}.\n',
  'roles/ssh/tasks/main.yml': `
- apt: {name: openssh-server}
- lineinfile:
    path: /etc/ssh/sshd_config
    regexp: "^#?{{ item.key }} "
    line: "{{ item.key }} {{ item.value }}"
    validate: /usr/sbin/sshd -t -f %s
  loop: "{{ sshd_settings | dict2items }}"
  notify: reload ssh
- service: {name: ssh, state: started, enabled: true}
`,
  'roles/ssh/handlers/main.yml': '- {name: reload ssh, service: {name: ssh, state: reloaded}}\n',
  'roles/web/tasks/main.yml': `
- apt: {name: nginx-light}
  when: ansible_facts.os_family == 'Debian'
- lineinfile: {path: /etc/nginx/nginx.conf, regexp: '^worker_processes', line: 'worker_processes 1;'}
  notify: restart nginx
- template: {src: site.j2, dest: "/etc/nginx/conf.d/{{ item.name }}.conf", mode: '0644'}
  loop: "{{ sites }}"
  notify: restart nginx
- systemd_service: {name: nginx, state: started, enabled: true}
`,
  'roles/web/templates/site.j2':
    'server { listen {{ item.port }}; server_name {{ item.name }}.{{ ansible_facts.fqdn }}; }\n',
  'roles/web/handlers/main.yml': '- {name: restart nginx, service: {name: nginx, state: restarted}}\n',
};

const OUTCOME = `cat /etc/motd /etc/logrotate.conf /etc/ssh/sshd_config /etc/nginx/nginx.conf /etc/nginx/conf.d/*
  systemctl is-active cron rsyslog ssh nginx; systemctl is-enabled cron rsyslog ssh nginx`;

/** Each tool gets a fresh host. */
async function measure(bench, tool, cwd) {
  const host = await bootSystemdHost(HOST);
  try {
    const argv = host.beside([tool.program('playbook'), '-i', host.inventory, 'site.yml']);
    const options = { cwd, env: tool.env };
    const first = await bench.once(argv, options);
    const converged = await bench.median(argv, options);
    return { first, converged, outcome: await host.shell(OUTCOME) };
  } finally {
    await host.stop();
  }
}

export async function run(bench) {
  const cwd = bench.folder(FILES);
  const own = await measure(bench, bench.fettle, cwd);
  const other = bench.reference && (await measure(bench, bench.reference, cwd));
  if (other) assertSame('The host', own.outcome, other.outcome);
  for (const [kind, label] of Object.entries({ converged: 'converged', first: 'first run' })) {
    if (other) assertSame('The recap', recapOf(own[kind]), recapOf(other[kind]));
    const work = `Roles of apt, service, template and lineinfile on one systemd host, ${label}`;
    bench.report(work, own[kind], { 'ansible-core': other?.[kind] });
  }
}
