import { expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { TARGETS, workspace } from './support.ts';

describeWith({ root: true, packages: ['acl', 'busybox'] }, 'who may use a file that is replaced', () => {
  test('with BusyBox, replacing a tree keeps an ACL, and fails if it cannot', async () => {
    const target = TARGETS.busybox();
    const { run, shell } = workspace(
      `mkdir s d; touch s/g; echo new >s/f; echo old >d/f; setfacl -m u:daemon:rw d/f
      ln -sf /usr/bin/getfacl ${target.env.PATH}; ln -sf /bin/false ${target.env.PATH}/setfacl`,
      target,
    );
    const before = shell('getfacl d/f');
    await expect(run('copy', { src: 's/', dest: 'd' })).rejects.toThrow('cannot keep the ACL');
    shell(`ln -sf /usr/bin/setfacl ${target.env.PATH}`);
    await run('copy', { src: 's/', dest: 'd' });
    expect([shell('cat d/f'), shell('getfacl d/f')]).toEqual(['new', before]);
  });

  test.each([
    ['600', '644', '600'],
    ['755', '644', '755'],
    ['644', '600', '600'],
    ['777', '640', '750'],
    ['4755', '755', '755'],
  ])('a file of mode %s on the host that replaces one of %s gives %s', async (source, old, mode) => {
    const { converge, shell } = workspace(`echo new >s; echo old >d; chmod ${source} s; chmod ${old} d`);
    await converge('copy', { src: 's', dest: 'd', remote_src: true });
    expect(shell('stat -c %a d')).toBe(mode);
  });
});
