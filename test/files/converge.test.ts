// Each row runs in check mode, for real and again, on each kind of target.
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ownFlags, withoutQuiet } from '../../plugins/module/files/synchronize/command.ts';
import { scratch } from '../support/cli.ts';
import { treeOf } from '../support/module.ts';
import { describeWith } from '../support/packages.ts';
import { HAS_OTHER_TOOLS, IS_OTHER_SHELL } from '../support/shells.ts';
import { TARGETS, workspace } from './support.ts';

const TREE = 'mkdir -p s/a/b s/empty; echo 1 >s/one; echo 2 >s/a/b/two; chmod 750 s/one; ln -s one s/link';
const ODD = String.raw`mkdir s; for name in -n 'a b' $'new\nline' 'back\slash' '*' $'caf\351' é $(printf 'x%.0s' {1..200}); do echo "$name" >"s/$name"; done`;
const modes = (paths) => `stat -c %a ${paths} | xargs`;

// biome-ignore format: a table
const ROWS = [
  ['file', 'makes parents with the mode', ':', { path: 'a/b', state: 'directory', mode: 'go-rx' }, modes('a a/b'), '700 700'],
  ['file', 'clears an inherited setgid bit', 'mkdir -m 2755 a', { path: 'a/b', state: 'directory', mode: '0750' }, modes('a/b'), '750'],
  ['file', 'keeps setuid across a change of owner', 'touch f; chmod 4755 f', { path: 'f', owner: 'daemon', mode: '4755' }, 'stat -c %a:%U f', '4755:daemon'],
  ['file', 'recurses, and through links', `${TREE}; mkdir out; touch out/f; ln -s ../out s/door; ln -s .. s/a/up`, { path: 's', recurse: true, mode: 'go=' }, modes('s s/a/b/two out/f'), '700 600 600'],
  ['file', 'recurses without following', `${TREE}; touch f; ln -s ../f s/out`, { path: 's', recurse: true, follow: false, group: 'bin' }, 'stat -c %G s/out s/a/b/two f | xargs', 'bin bin root'],
  ['file', 'repoints a link to a directory', 'mkdir v1 v2; ln -s v1 now', { path: 'now', src: 'v2', state: 'link' }, 'readlink now; ls v1', 'v2'],
  ['file', 'links into a directory', 'mkdir d; touch f', { path: 'd', src: 'f', state: 'hard' }, 'stat -c %h d/f', '2'],
  ['file', 'sets a time', ':', { path: 'f', state: 'touch', modification_time: '2020-02-03', modification_time_format: '%Y-%m-%d', access_time: 'preserve' }, 'date -r f +%F.%T', '2020-02-03.00:00:00'],
  ['file', 'takes a mode with the type of file in it', 'touch f', { path: 'f', mode: '100600' }, modes('f'), '600'],
  ['file', 'removes a tree', TREE, { path: 's/', state: 'absent' }, 'ls', ''],
  ['copy', 'writes a private file', ':', { content: 'x', dest: 'f', mode: '0400', owner: 'daemon' }, 'stat -c %a:%U f', '400:daemon'],
  ['copy', 'keeps owner and mode', 'echo old >f; chown daemon:bin f; chmod 6750 f', { content: 'x', dest: 'f' }, 'stat -c %a:%U:%G f', '6750:daemon:bin'],
  ['copy', 'notices a change of the same size', 'seq 9999 >a; seq 9999 | tr 1 2 >f', { src: 'a', dest: 'f' }, 'cmp a f', ''],
  ['copy', 'streams a large file', 'head -c 3000000 /dev/urandom >a', { src: 'a', dest: 'd/' }, 'cmp a d/a', ''],
  ['copy', 'replaces a link', 'echo old >t; ln -s t f', { content: 'x', dest: 'f' }, 'cat t f', 'old\nx'],
  ['copy', 'follows a link on request', 'echo old >t; ln -s t f', { content: 'x', dest: 'f', follow: true }, 'cat t', 'x'],
  ['copy', 'replaces a link that leads nowhere, even so', 'ln -s t f', { content: 'x', dest: 'f', follow: true }, 'ls; cat f', 'f\nx'],
  ['copy', 'copies a tree with its modes', TREE, { src: 's', dest: 'd', mode: 'preserve', local_follow: false }, `${modes('d/s/one d/s/empty')}; readlink d/s/link`, '750 755\none'],
  ['copy', 'mends a tree, keeping owners', `${TREE}; cp -rL s d; echo 3 >d/a/b/two; chown daemon d/a/b/two; chmod 440 d/a/b/two`, { src: 's/', dest: 'd' }, 'cat d/a/b/two; stat -c %a:%U d/a/b/two', '2\n440:daemon'],
  ['copy', 'copies a tree through a link to a directory', `${TREE}; mkdir d real; ln -s ../real d/a`, { src: 's/', dest: 'd' }, 'cat real/b/two', '2'],
  ['copy', 'copies odd names', ODD, { src: 's/', dest: 'd' }, 'diff -r s d', ''],
  ['copy', 'copies odd names within the host', ODD, { src: 's/', dest: 'd', remote_src: true }, 'diff -r s d', ''],
  ['copy', "keeps a file's time within the host", 'echo a >s; touch -d @1000000 s', { src: 's', dest: 'd', remote_src: true }, 'stat -c %Y d', '1000000'],
  ['copy', 'copies a tree within the host', TREE, { src: 's', dest: 'd', remote_src: true, owner: 'daemon' }, 'stat -c %a:%U d/s/one; readlink d/s/link', '750:daemon\none'],
  ['copy', 'leaves alone the directory that a tree within the host goes into', `${TREE}; mkdir d`, { src: 's', dest: 'd', remote_src: true, owner: 'daemon', mode: '0700' }, 'stat -c %a:%U d d/s | xargs', '755:root 700:daemon'],
  ['copy', 'takes /dev/null for an empty file', 'echo old >f', { src: '/dev/null', dest: 'f' }, 'stat -c %F f', 'regular empty file'],
  ['copy', 'makes the directory for the only file of a tree', 'mkdir s; echo 1 >s/f', { src: 's/', dest: 'd/e', owner: 'daemon', directory_mode: '0750' }, 'stat -c %a:%U d d/e d/e/f | xargs', '750:daemon 750:daemon 644:daemon'],
  ['copy', 'backs up within a tree', `${TREE}; cp -rL s d; echo old >d/one`, { src: 's/', dest: 'd', backup: true }, 'cat d/one.*~ d/one', 'old\n1'],
  ['lineinfile', 'keeps CRLF and a byte order mark', String.raw`printf '\357\273\277a=1\r\nb=2\r\n' >f`, { path: 'f', regexp: '^a=1$', line: 'a=3' }, 'cat -A f', 'M-oM-;M-?a=3^M$\nb=2^M$'],
  ['lineinfile', 'keeps mixed line ends, NUL and bad bytes', String.raw`printf 'a\0\201\r\nb\n' >f`, { path: 'f', line: 'c' }, 'cat -A f', 'a^@M-^A^M$\nb$\nc$'],
  ['lineinfile', 'edits UTF-16', String.raw`printf '\376\377\0a\0\n' >f`, { path: 'f', line: 'b', encoding: 'utf-16' }, 'od -An -tx1 f', ' fe ff 00 61 00 0a 00 62 00 0a'],
  ['lineinfile', 'edits Shift JIS', String.raw`printf '\225\134=1\n' >f`, { path: 'f', regexp: '^表=', line: '表=2', encoding: 'shift_jis' }, 'od -An -tx1 f', ' 95 5c 3d 32 0a'],
  ['blockinfile', 'finds its markers in a CRLF file', String.raw`printf '# BEGIN\r\nold\r\n# END\r\n' >f`, { path: 'f', marker: '# {mark}', block: 'new' }, 'cat -A f', '# BEGIN^M$\nnew^M$\n# END^M$'],
  ['replace', 'sees carriage returns when it asks for them', String.raw`printf 'a\r\n' >f`, { path: 'f', regexp: '\\r$' }, 'cat -A f', 'a$'],
  ['ini_file', 'creates a file', ':', { path: 'd/f', section: 's', option: 'o', values: [1, 2] }, 'cat d/f', '\n[s]\no = 1\no = 2'],
  ['ini_file', 'ends the last line', 'printf "a = 1" >f', { path: 'f', option: 'a', value: 1 }, 'cat -A f', 'a = 1$'],
  ['ini_file', 'replaces a link', 'echo a=1 >t; chmod 600 t; ln -s t f', { path: 'f', option: 'a', value: 2 }, `cat t f; ${modes('f')}`, 'a=1\na = 2\n600'],
  ['assemble', 'joins fragments', 'mkdir s; printf b >s/2; printf a >s/1', { src: 's', dest: 'f', delimiter: '#' }, 'cat f', 'a\n#\nb'],
  ['assemble', 'ends a delimiter again on the controller', 'mkdir s; echo b >s/2; echo a >s/1', { src: 's', dest: 'f', delimiter: '#\n', remote_src: false }, 'cat f', 'a\n#\n\nb'],
  ['archive', 'packs a tree', TREE, { path: 's', dest: 'f.tgz', exclusion_patterns: ['*/link'] }, 'tar tf f.tgz | xargs', 's/a/ s/a/b/ s/a/b/two s/empty/ s/one'],
  ['archive', 'removes only what it packed', TREE, { path: 's/a/b/two', format: 'bz2', remove: true }, 'bzcat s/a/b/*', '2'],
  ['unarchive', 'mends one file of a zip archive', `${TREE}; zip -qry f.zip s; mkdir d; cp -a s d; echo 9 >d/s/one`, { src: 'f.zip', dest: 'd' }, 'cat d/s/link', '1'],
];

// biome-ignore format: a table
const REFUSALS = [
  ['file', 'a link named with a slash', 'mkdir d; touch d/f; ln -s d l', { path: 'l/', state: 'absent' }, 'is a link to a directory'],
  ['file', 'a slash after the path of a new link', 'mkdir d', { path: 'd/', src: '/', state: 'link', force: true }, 'cannot end in a slash'],
  ['stat', 'to follow a circle of links', 'ln -s l l', { path: 'l', follow: true }, 'Too many levels'],
  ['unarchive', 'to include what a zip archive lacks', 'touch f; zip -q a.zip f', { src: 'a.zip', dest: '.', include: ['g'] }, 'no member matches g'],
  ['copy', 'an unknown owner', ':', { content: 'x', dest: 'f', owner: 'nobody-here' }, 'failed to look up user nobody-here'],
  ['copy', 'a pipe', 'mkfifo f', { content: 'x', dest: 'f' }, 'not a regular file'],
  ['copy', 'an unknown owner for a tree', `${TREE}; mkdir d`, { src: 's', dest: 'd', owner: 'nobody-here' }, 'nobody-here'],
  ['lineinfile', 'a character that the encoding lacks', 'touch f', { path: 'f', line: '表', encoding: 'latin-1' }, 'cannot encode'],
  ['fetch', 'a source that climbs out of dest', 'mkdir -p a/b; touch f', { src: 'a/../../../f', dest: 'a/b' }, /traversal/],
  ['synchronize', 'an empty source', 'mkdir d; touch d/f', { src: '', dest: 'd', delete: true }, 'must not be empty'],
  ['archive', 'to remove the directory that holds dest', TREE, { path: 's', dest: 's/f.tgz', remove: true }, 'can not be contained'],
];

for (const [target, hostOptions] of Object.entries(TARGETS).slice(0, IS_OTHER_SHELL ? 1 : undefined)) {
  describeWith({ root: true, packages: ['busybox', 'zip', 'unzip', 'bzip2'] }, target, () => {
    test.each(ROWS)('%s %s', async (module, _, given, args, look, seen) => {
      const { converge, shell } = workspace(given, hostOptions());
      expect((await converge(module, args)).changed).toBe(true);
      expect(shell(look)).toBe(seen);
      expect(shell('find . -name "*fettle*"')).toBe('');
    });

    test.each(REFUSALS)('%s refuses %s', async (module, _, given, args, message) => {
      const { run, folder } = workspace(given, hostOptions());
      const before = treeOf(folder);
      await expect(run(module, args)).rejects.toThrow(message);
      expect(treeOf(folder)).toEqual(before);
    });

    test.each([
      ['odd names', ODD, { src: 's/', dest: 'd' }, 'diff -r s d'],
      [
        'a read-only file',
        `${TREE}; cp -rL s d; echo 9 >d/one; chmod 444 d/one`,
        { src: 's/', dest: 'd' },
        'cmp s/one d/one',
      ],
    ])('copy stages %s', async (_, given, args, look) => {
      const { run, shell } = workspace(given, hostOptions());
      expect([(await run('copy', args)).changed, shell(look), (await run('copy', args)).changed]).toEqual([
        true,
        '',
        false,
      ]);
    });

    test('unarchive leaves a tar archive alone until a file differs', async () => {
      const { run, shell } = workspace(`${TREE}; ln s/one s/twin; tar czf f s; mkdir d`, hostOptions());
      const args = { src: 'f', dest: 'd', owner: 'daemon', exclude: ['b'] };
      const unpack = async () => (await run('unarchive', args)).changed;
      expect([await unpack(), await unpack()]).toEqual([true, false]);
      shell('echo 9 >d/s/one');
      expect([await unpack(), shell('cat d/s/one; stat -c %U d/s/one; find d -name two')]).toEqual([true, '1\ndaemon']);
    });

    test('unarchive takes a stripped directory for dest', async () => {
      const { run, shell } = workspace('mkdir s d; touch s/f; tar cf f s', hostOptions());
      const args = { src: 'f', dest: 'd', owner: 'daemon', extra_opts: ['--strip-components=1'] };
      const unpack = async () => (await run('unarchive', args)).changed;
      expect([await unpack(), await unpack(), shell('stat -c %U d d/f')]).toEqual([true, false, 'daemon\ndaemon']);
    });

    // bsdtar refuses to unpack through a link.
    test.skipIf(HAS_OTHER_TOOLS)(
      'unarchive gives attributes through a link that was there, with a talkative tar',
      async () => {
        const given = `${TREE}; tar cf f s/one; mkdir -p d/real; ln -s real d/s`;
        const { run, shell } = workspace(given, hostOptions());
        await run('unarchive', { src: 'f', dest: 'd', owner: 'daemon', extra_opts: ['-v'] });
        expect(shell('stat -c %U d/real/one')).toBe('daemon');
      },
    );

    test('stat gives an MD5 beside the checksum', async () => {
      const { run } = workspace('printf abc >f', hostOptions());
      expect((await run('stat', { path: 'f', get_md5: true })).stat).toMatchObject({
        md5: '900150983cd24fb0d6963f7d28e17f72',
        checksum: 'a9993e364706816aba3e25717850c26c9cd0d89d',
      });
    });

    test('stat gives the time of access from before it read the file', async () => {
      const { run } = workspace('echo text >f; touch -d @86400 f', hostOptions());
      expect((await run('stat', { path: 'f' })).stat).toMatchObject({ atime: 86_400, checksum: expect.any(String) });
    });

    test('file plans a link for a user who is yet to be added', async () => {
      const { run } = workspace('touch f', hostOptions());
      const args = { path: 'l', src: 'f', state: 'link', owner: 'nobody-here' };
      expect((await run('file', args, { check: true })).changed).toBe(true);
    });

    test('copy without force leaves alone a tree that is already on the host', async () => {
      const { run, shell } = workspace(`${TREE}; mkdir -p d/s`, hostOptions());
      const { changed } = await run('copy', { src: 's', dest: 'd', remote_src: true, force: false });
      expect([changed, shell('ls d/s')]).toEqual([false, '']);
    });

    test('copy leaves out an empty source directory', async () => {
      const { run, shell } = workspace('mkdir s', hostOptions());
      expect([(await run('copy', { src: 's', dest: 'd' })).changed, shell('ls')]).toEqual([false, 's']);
    });

    test('find matches nothing with an empty pattern', async () => {
      const { run } = workspace('touch f', hostOptions());
      expect((await run('find', { paths: '.', patterns: '' })).matched).toBe(0);
    });

    test('find reads large files, and odd names', async () => {
      const { run } = workspace(`${ODD}; seq 200000 >s/long`, hostOptions());
      const { files, examined } = await run('find', { paths: 's', contains: '199999$|line', get_checksum: true });
      const found = files.map(({ path, checksum, pw_name }) => [path, checksum.length, pw_name]).sort();
      expect([examined, ...found]).toEqual([9, ['s/long', 40, 'root'], ['s/new\nline', 40, 'root']]);
    });
  });
}

test.each([
  ['--rsync-path=sudo -u app rsync', 1],
  ['--rsh=ssh -p 2222 -i key', 1],
  ['--filter=- *.log', 1],
  ['--rsync-path=/opt/rsync -v', 2],
  ['--rsh=ssh -p --delete', 3],
])('synchronize takes %s for %i of its options', (text, count) => {
  expect(ownFlags({ rsync_opts: [text] }, { env: new Map() })).toHaveLength(count);
});

test('synchronize takes only the flag for quiet, and no q in a value', () => {
  const flags = ['-q', '--quiet', '-aqv', '-qf- q', '--exclude=q', '-T/q', 'q'];
  expect(withoutQuiet(flags)).toEqual(['-av', '-f- q', '--exclude=q', '-T/q', 'q']);
});

describeWith({ root: true, packages: ['rust-coreutils'] }, 'uutils', () => {
  test.each([
    ['lineinfile', { path: 'd/f', line: 'new' }],
    ['copy', { src: 's/', dest: 'd' }],
  ])('a file that %s replaces keeps its owner', async (module, args) => {
    const bin = scratch();
    symlinkSync('/usr/bin/coreutils', `${bin}/cp`);
    const given = 'mkdir s d; touch s/f s/g; echo old >d/f; chown daemon:bin d/f';
    const { run, shell } = workspace(given, { env: { PATH: `${bin}:/usr/bin:/bin` } });
    expect([(await run(module, args)).changed, shell('stat -c %U:%G d/f')]).toEqual([true, 'daemon:bin']);
  });
});

describeWith({ root: true, packages: ['zip', 'unzip'] }, 'Info-ZIP', () => {
  test('archive does not remove what zip would leave out', async () => {
    const { run, shell } = workspace('mkdir s; touch s/f; ln -s gone s/loose');
    await expect(run('archive', { path: 's', dest: 'f.zip', format: 'zip', remove: true })).rejects.toThrow('loose');
    expect(shell('ls s')).toBe('f\nloose');
  });

  test('unarchive takes back a file that has another owner', async () => {
    const { converge, shell } = workspace('mkdir d; touch d/f; zip -qj f.zip d/f; chown daemon d/f');
    await converge('unarchive', { src: 'f.zip', dest: 'd' });
    expect(shell('stat -c %U d/f')).toBe('root');
  });
});
