// Follows docs/tutorial.md as it is written. Its first step, the installation, is in test/install.test.ts.
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { builtCommand, Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { prepareSsh, SSH_PACKAGES, startSshd } from '../support/sshd.ts';

const page = readFileSync(new URL('../../docs/tutorial.md', import.meta.url), 'utf8');
const FOLDER = '/root/project';

const files = Array.from(page.matchAll(/Save this as `(\S+)`:\n\n```\w+\n(.*?)```/gs), ([, name, text]) => [
  `${FOLDER}/${name}`,
  text,
]);
const steps = Array.from(page.matchAll(/```console\n\$ (.*?)\n(.*?)```/gs), ([, command, shown]) => ({
  command,
  shown,
}));

const trimmed = (text) => text.replace(/ +$/gm, '').trim();

/** The output that the page shows, in which a line of three dots stands for any lines. */
function patternOf(shown) {
  const literal = trimmed(shown).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`^${literal.replace(/^\\\.\\\.\\\.$/gm, '.*')}$`, 's');
}

describeWith({ root: true, packages: [...SSH_PACKAGES, 'iproute2'] }, 'the tutorial', () => {
  test('prints what it shows, and leaves nothing on the host', async () => {
    // The throwaway root has a network of its own, so it can take the address that the page uses.
    const machine = await Machine.throwaway({ boot: 'ip address add 192.0.2.10/32 dev lo' });
    onTestFinished(() => machine.stop());
    await prepareSsh(machine);
    await startSshd(machine);
    for (const name of ['fettle', 'fettle-playbook']) await machine.sh(`ln -sf ${builtCommand(name)} /usr/bin/${name}`);
    machine.write(Object.fromEntries(files));
    const before = await machine.sh('ls -A /srv');

    expect(steps).toHaveLength(page.match(/^\$ /gm).length);
    for (const { command, shown } of steps) {
      const { rc, stdout, stderr } = await machine.execute(['sh', '-c', command], { cwd: FOLDER });
      expect({ rc, stderr }, command).toEqual({ rc: 0, stderr: '' });
      expect(trimmed(stdout), command).toMatch(patternOf(shown));
    }
    expect(await machine.sh('ls -A /srv')).toBe(before);
  });
});
