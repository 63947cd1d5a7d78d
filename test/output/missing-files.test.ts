import { expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';

const commands = [
  'fettle-galaxy install -r absent',
  'fettle-vault view absent --vault-password-file password',
  'fettle-vault edit absent --vault-password-file password',
  'fettle-playbook --merge absent',
  'fettle all -i web1, -m debug --limit @absent',
];

for (const command of commands) {
  test(`${command} names the missing file in plain words`, async () => {
    const { rc, stderr } = await cli(command.split(' '), { cwd: scratch({ password: 'secret\n' }) });
    expect(stderr).toMatch(/^\[ERROR\]: cannot read \S*absent: no such file or directory$/m);
    expect(rc).toBe(1);
  });
}
