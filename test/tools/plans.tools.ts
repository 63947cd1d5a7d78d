import { expect, test } from 'vitest';
import { playOf } from '../plans/support.ts';
import { describeWindows } from '../windows/lab.ts';

describeWindows('a saved plan for a Windows host', (lab) => {
  test('its files are compared, and then written', async () => {
    const tasks = [
      'win_file: path=/tmp/planned state=directory',
      'win_template: src=app.j2 dest=/tmp/planned/app.conf',
    ];
    const cwd = lab.project({
      'site.yml': playOf(...tasks, 'win_copy: src=tree/ dest=/tmp/planned', 'raw: Write-Output hello'),
      'app.j2': 'new',
      'tree/a': 'a',
    });
    const run = (...flags) => lab.run(cwd, ['-l', 'win', ...flags]);
    expect(await run('--plan', '--out', 'p')).toMatchObject({
      rc: 10,
      stdout: expect.stringMatching(/create .*app\.conf.*create a\n/s),
    });
    await lab.machine.sh('install -d -o win /tmp/planned; echo mine | install -o win /dev/stdin /tmp/planned/app.conf');
    expect(await run('--apply', 'p')).toMatchObject({
      rc: 2,
      stdout: expect.stringMatching(/This run has:.*replace .*app\.conf/s),
    });
    expect(lab.machine.read('/tmp/planned/app.conf')).toBe('mine\n');
    await lab.machine.sh('rm -r /tmp/planned');
    expect(await run('--apply', 'p')).toMatchObject({ rc: 0 });
    expect(['app.conf', 'a'].map((name) => lab.machine.read(`/tmp/planned/${name}`))).toEqual(['new', 'a']);
  });
});
