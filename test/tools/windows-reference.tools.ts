import { expect, test } from 'vitest';
import { describeWindows } from '../windows/lab.ts';
import { comparable, PLAY_FILES, RECORDING } from '../windows/play.ts';

describeWindows('ansible-core on a host with PowerShell', (lab) => {
  test('gives the recorded results', { timeout: 1_800_000 }, async () => {
    const cwd = lab.project(PLAY_FILES);
    const runs = [];
    for (const _ of ['first', 'second']) {
      const { rc, stdout } = await lab.run(cwd, ['-l', 'win'], `${lab.core.prefix}/bin/ansible-playbook`);
      expect(rc, stdout).toBe(0);
      runs.push(comparable(lab.machine.read(`${cwd}/results.json`)));
    }
    await expect(`${JSON.stringify(runs, null, 2)}\n`).toMatchFileSnapshot(RECORDING);
  });
});
