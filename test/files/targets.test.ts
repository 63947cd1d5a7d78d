// Ansible's recorded answers for the file modules, on other targets than the local one.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { FETTLE_BIN, normalise, parseCase } from '../support/cases.ts';
import { Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { addUser, prepareSsh, SSH_PACKAGES, startSshd } from '../support/sshd.ts';

const FOLDER = join(import.meta.dirname, '../conformance/files');
const names = readdirSync(FOLDER).filter((name) => !/^(command|raw|script)-/.test(name));

/** BusyBox, and the programs that it lacks and some options need. */
const BUSYBOX = `mkdir /busybox; busybox --install -s /busybox; ln -sf /usr/bin/file /usr/bin/rsync /usr/bin/xz /usr/bin/zip /busybox`;

const TARGETS = [
  { target: 'busybox', path: '/busybox', cases: names },
  {
    target: 'gnu',
    path: '/usr/bin:/usr/sbin',
    // The others differ from their local run only in the channel. ALL_CASES=1 runs them too.
    cases: names.filter((name) => process.env.ALL_CASES || /^(copy-(awk|dir)|fetch-lay|sync|unarchive-tar)/.test(name)),
  },
];

/** The host's shell starts where a local one would, with the case's home and only the target's programs. */
const overSsh = (base, path) => `
  ansible-playbook() {
    for word; do case $word in *.yml) folder=$(dirname "$PWD/$word");; esac; done
    printf '#!/bin/sh\\ncd %s; HOME=%s PATH=${path}; exec sh "$@"\\n' "$folder" "$HOME" >${base}/sh; chmod +x ${base}/sh
    ${FETTLE_BIN}/fettle-playbook.js "$@" -e 'ansible_connection=ssh ansible_host=127.0.0.1 ansible_shell_executable=${base}/sh'
  }
  ansible-vault() { ${FETTLE_BIN}/fettle-vault.js "$@"; }
  cp -r /root/.ssh "$HOME"; exec </dev/null; umask 022`;

const packages = [...SSH_PACKAGES, 'busybox', 'curl', 'file', 'rsync', 'xz-utils', 'zip', 'unzip', 'bzip2'];

describeWith({ root: true, packages }, 'the file cases over SSH', () => {
  let machine;
  beforeAll(async () => {
    machine = await Machine.throwaway();
    await prepareSsh(machine);
    await machine.sh(`${BUSYBOX}; usermod -s /bin/sh root`);
    await startSshd(machine, { settings: ['UsePAM no', 'MaxStartups 100'] });
  });
  afterAll(() => machine?.stop());

  test('synchronize pushes with become, pulls with a password, and starts from a delegate; unarchive downloads', async () => {
    await addUser(machine, 'guest', { password: 'open-sesame' });
    const tasks = [
      { synchronize: { src: 'site/', dest: '/srv/pushed' }, become: true },
      {
        synchronize: { src: '/srv/pushed/', dest: 'pulled', mode: 'pull' },
        vars: { ansible_user: 'guest', ansible_password: 'open-sesame' },
      },
      { synchronize: { src: '/srv/pushed/', dest: '~/relayed' }, delegate_to: 'relay' },
      { unarchive: { src: 'http://127.0.0.1:8089/site.tgz', dest: '/srv', remote_src: true }, become: true },
    ];
    machine.write({
      '/sync/files/site/page': 'text\n',
      '/sync/hosts': 'web ansible_host=127.0.0.2\nrelay ansible_host=127.0.0.3 ansible_user=root',
      '/sync/site.yml': JSON.stringify([{ hosts: 'web', remote_user: 'deploy', gather_facts: false, tasks }]),
    });
    await machine.sh(
      'rm -r /home/guest/.ssh; tar -C /sync/files -czf /sync/site.tgz site; busybox httpd -p 127.0.0.1:8089 -h /sync',
    );
    const play = () => machine.sh(`${FETTLE_BIN}/fettle-playbook.js -i hosts site.yml`, { cwd: '/sync' });
    expect(await play()).toContain('changed=4');
    expect(await play()).toContain('changed=0');
    expect(
      await machine.sh('cat /srv/pushed/page /sync/pulled/page /home/deploy/relayed/page /srv/site/page 2>&1 | xargs'),
    ).toBe('text text text text');
  });

  for (const { target, path, cases } of TARGETS) {
    for (const name of cases) {
      test.concurrent(`${target}: ${name}`, async ({ expect }) => {
        const { script, files, expected } = parseCase(readFileSync(join(FOLDER, name), 'utf8'));
        const base = `/tmp/${target}-${name}`;
        const [cwd, home] = [`${base}/work`, `${base}/home`];
        await machine.sh(`mkdir -p ${cwd} ${home}`);
        machine.write(Object.fromEntries(Object.entries(files).map(([file, text]) => [join(cwd, file), text])));
        const env = { HOME: home, ANSIBLE_FORKS: '1' };
        const { stdout, stderr } = await machine.execute(['bash', '-c', `${overSsh(base, path)}\n${script}`], {
          cwd,
          env,
        });
        // rsync marks a file that it sends elsewhere with <, and one that it copies locally with >.
        const wanted = expected.replaceAll('">f+++', '"<f+++');
        expect(normalise(stdout.replaceAll(cwd, '$DIR').replaceAll(home, '$HOME')), stderr + stdout).toBe(wanted);
      });
    }
  }
});
