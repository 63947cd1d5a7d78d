import { expect, test } from 'vitest';
import { play } from '../executor/support.ts';
import { describeWith } from '../support/packages.ts';

describeWith({ packages: ['rsync'] }, 'synchronize', () => {
  test.each(['-q', '--quiet', '-qz'])('reports a change, once, with %s', async (flag) => {
    const task = { synchronize: { src: 'site/', dest: '{{ playbook_dir }}/out', rsync_opts: [flag] } };
    const site = JSON.stringify([{ hosts: 'localhost', gather_facts: false, tasks: [task, task] }]);
    const { lines } = await play({ 'site.yml': site, 'site/page': 'text' });
    expect(lines).toEqual(['localhost: synchronize: changed', 'localhost: synchronize: ok']);
  });
});
