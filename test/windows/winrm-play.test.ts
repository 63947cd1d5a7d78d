import { expect, test } from 'vitest';
import { comparable, PLAY_FILES, recorded } from './play.ts';
import { describeWinRm } from './winrm-lab.ts';

describeWinRm('a host with WinRM', (lab) => {
  test("a play gives ansible-core's results, on a first run and on a second", async () => {
    const service = await lab.serve();
    const cwd = lab.project({ ...PLAY_FILES, hosts: `win ${service.variables}` });
    for (const expected of recorded()) {
      const { rc, stdout } = await lab.run(cwd);
      expect(rc, stdout).toBe(0);
      expect(comparable(lab.machine.read(`${cwd}/results.json`))).toEqual(expected);
    }
    await expect.poll(service.shells).toBe(0);
    expect(service.violations()).toEqual([]);
    expect(service.events.filter(({ action, sealed }) => action && !sealed)).toEqual([]);
  });
});
