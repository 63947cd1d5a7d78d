import { describe, expect, test } from 'vitest';
import { hostWith } from '../network/servers.ts';
import { workspace, wrapping } from './support.ts';

test('a flag does not count as off on a host that has no lsattr', async () => {
  const { run, folder } = workspace('touch f');
  const removing = run('file', { path: `${folder}/f`, attributes: '-i' }, { host: hostWith([]) });
  await expect(removing).rejects.toThrow('needs the program lsattr');
});

test.each([
  ['copy', { content: 'a', dest: 'x\\cy/f' }, 'Destination directory x\\cy does not exist'],
  ['file', { path: 'l\\cm/', state: 'absent' }, 'l\\cm/ is a link to a directory'],
])('%s names a path that holds a backslash', async (module, args, message) => {
  await expect(workspace("mkdir d; ln -s d 'l\\cm'").run(module, args)).rejects.toThrow(message);
});

describe.each([
  ['file', { path: 's', recurse: true, mode: 'go=' }],
  ['find', { paths: 's' }],
  ['assemble', { src: 's', dest: 'f' }],
  ['copy', { src: 's', dest: 'd', remote_src: true }],
])('%s does not see an empty directory', (module, args) => {
  test.each([
    ['lacks an option', 'echo "find: unknown predicate -mindepth" >&2; exit 1', 'unknown predicate'],
    ['fails in silence', 'exit 1', 'exit code 1'],
    ['prints something else', 'echo other words', 'other words'],
  ])('when find %s', async (_, code, message) => {
    const { run } = workspace('mkdir s; touch s/f', wrapping('find', code));
    await expect(run(module, args)).rejects.toThrow(message);
  });
});
