import { describe, expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { converging, machineAt, throwawayMachine, unpacked, write } from './support.ts';

const JOB = { name: 'tidy', job: 'tidy up\n', hour: 3, cron_file: 'own', user: 'root' };
const CRON_FILE = [
  {
    does: 'takes the old option reboot',
    args: { ...JOB, hour: '*', reboot: true },
    leaves: '#Ansible: tidy\n@reboot root tidy up\n',
  },
  { does: 'adds a job to a file', args: JOB, leaves: '#Ansible: tidy\n* 3 * * * root tidy up\n' },
  {
    does: 'removes the file with its last job',
    given: write('/etc/cron.d/own', '#Ansible: tidy\\n@daily root x\\n'),
    args: { ...JOB, state: 'absent' },
    look: 'ls /etc/cron.d/own',
    leaves: '',
  },
];

describeWith({ root: true, packages: ['busybox', 'cron'] }, 'scheduled jobs', () => {
  describe.each([['GNU'], ['BusyBox', '/bin/busybox']])('with %s', (_, busybox) => {
    const machine = () => throwawayMachine({ busybox });
    converging('cron', CRON_FILE, { machine, given: 'mkdir -p /etc/cron.d', look: 'cat /etc/cron.d/own' });
  });

  const crontab = (text) => `printf '${text}' | crontab -`;
  converging(
    'cron',
    [
      {
        does: 'adopts the same job without a name',
        given: crontab('@daily x\\n'),
        args: { name: 'a', job: 'x', special_time: 'daily' },
        leaves: '#Ansible: a\n@daily x\n',
      },
      {
        does: 'keeps the job below a comment that lost its own',
        given: crontab('#Ansible: a\\n#Ansible: b\\n@daily y\\n'),
        args: { name: 'a', state: 'absent' },
        leaves: '#Ansible: b\n@daily y\n',
      },
      {
        does: 'keeps bytes that are not UTF-8',
        given: crontab('# caf\\351\\n'),
        args: { name: 'A', env: true, value: 'b' },
        look: 'crontab -l | cat -v',
        leaves: 'A="b"\n# cafM-i\n',
      },
      {
        does: 'keeps the crontab when cron refuses a job',
        given: crontab('@daily x\\n'),
        args: { name: 'a', job: 'x', minute: 99 },
        fails: /bad minute/,
      },
      { does: 'refuses a job of two lines', args: { name: 'a', job: 'x\n* * * * * y' }, fails: /line break/ },
    ],
    { given: 'crontab -r 2>/dev/null || :', look: 'crontab -l' },
  );

  test('cron keeps every job when several runs edit one crontab at once', async () => {
    const { wrapper, shell } = await throwawayMachine();
    const names = ['a', 'b', 'c', 'd', 'e', 'f'];
    await Promise.all(names.map((name) => machineAt(wrapper).run('cron', { name, job: name, user: 'nobody' })));
    expect((await shell('crontab -u nobody -l')).match(/(?<=#Ansible: ).*/g).sort()).toEqual(names);
  });

  test('cron saves the old crontab where only its owner can read it', async () => {
    const { run, shell } = await throwawayMachine();
    await shell(crontab('@daily x\\n'));
    const { backup_file } = await run('cron', { name: 'a', job: 'y', backup: true });
    expect(await shell(`stat -c %a ${backup_file}; cat ${backup_file}`)).toBe('600\n@daily x\n');
  });
});

// Only Debian's static build of BusyBox has crontab.
describeWith({ root: true }, "BusyBox's crontab", () => {
  const files = unpacked('busybox-static');
  converging(
    'cron',
    [
      { does: 'makes one', args: { name: 'a', job: 'x', user: 'root' }, leaves: '#Ansible: a\n* * * * * x\n' },
      {
        does: 'keeps the other lines',
        given: "printf '@daily y\\n#Ansible: a\\n* * * * * x\\n' | crontab -",
        args: { name: 'a', state: 'absent' },
        leaves: '@daily y\n',
      },
    ],
    {
      machine: () => throwawayMachine({ busybox: `${files}/bin/busybox` }),
      given: 'mkdir -p /var/spool/cron/crontabs',
      look: 'crontab -l',
    },
  );
});
