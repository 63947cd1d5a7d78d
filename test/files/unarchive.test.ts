import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { ModuleFailure } from 'fettle/plugin';
import { describe, expect, test } from 'vitest';
import { readDirectory } from '../../plugins/module/files/unarchive/zip-directory.ts';
import { scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { TARGETS, workspace, wrapping } from './support.ts';

const MAKE_ZIP = `${import.meta.dirname}/fixtures/make-zip`;
const TREE = 'mkdir -p s/a d; echo 1 >s/one; echo 2 >s/a/twö';
const TARS = {
  GNU: () => wrapping('tar', 'exec $real "$@"'),
  BSD: () => wrapping('tar', 'exec bsdtar "$@"'),
  BusyBox: TARGETS.busybox,
};

const filesIn = (shell) => Buffer.from(shell('cd d; grep -r "" . | LC_ALL=C sort'), 'latin1').toString().split('\n');

async function expectToRest(given, tar, more) {
  const { run } = workspace(given, TARS[tar]());
  const unpack = async () => (await run('unarchive', { src: 'f', dest: 'd', remote_src: true, ...more })).changed;
  expect([await unpack(), await unpack()]).toEqual([true, false]);
}

describeWith({ root: true, packages: ['busybox', 'zip', 'unzip', 'python3', 'libarchive-tools'] }, 'unarchive', () => {
  test.each([
    ['names itself by its path', 'exec $real "$@"'],
    ['adds words of its own', 'echo "tar: this wrapper is going away" >&2; exec $real "$@"'],
    ['loses the exit code', '$real "$@"; exit 0'],
    ['hides the messages', 'case $1 in --diff) exec >/dev/null 2>&1; esac; exec $real "$@"'],
    [
      'speaks another language',
      'case $1 in --diff) $real "$@" >/dev/null 2>&1 && exit; echo fehlt; exit 1; esac; exec $real "$@"',
    ],
    ['is bsdtar', 'exec bsdtar "$@"'],
  ])('unpacks, rests and mends with a tar that %s', async (_, code) => {
    const { run, shell } = workspace(`${TREE}; tar czf f s`, wrapping('tar', code));
    const unpack = async () => (await run('unarchive', { src: 'f', dest: 'd' })).changed;
    expect([await unpack(), await unpack()]).toEqual([true, false]);
    shell('rm d/s/one');
    expect([await unpack(), filesIn(shell)]).toEqual([true, ['./s/a/twö:2', './s/one:1']]);
  });

  test('bsdtar takes names outside ASCII, in a pax archive, in a copied tree and to pack', async () => {
    const { PATH } = TARGETS.busybox().env;
    const env = { PATH: `${scratch({ tar: '#!/bin/sh\nexec /usr/bin/bsdtar "$@"' })}:${PATH}` };
    const { converge, run, shell } = workspace(`${TREE}; LC_ALL=C.UTF-8 tar cf f --format=pax s`, { env });
    const unpack = async () => (await run('unarchive', { src: 'f', dest: 'd' })).changed;
    expect([await unpack(), await unpack(), filesIn(shell)]).toEqual([true, false, ['./s/a/twö:2', './s/one:1']]);
    await converge('copy', { src: 's/', dest: 'copied' });
    await converge('archive', { path: 'copied/', dest: 'packed.tgz' });
    expect(shell('diff -r s copied; mkdir back; tar xf packed.tgz -C back; diff -r s back')).toBe('');
  });

  test("prefers gtar, as Ansible does, where tar is a BSD's", async () => {
    const bin = scratch({ tar: '#!/bin/sh\nexec bsdtar "$@"', gtar: '#!/bin/sh\nexec /usr/bin/tar "$@"' });
    const { run, shell } = workspace(`${TREE}; tar cf f s/one`, { env: { PATH: `${bin}:/usr/bin:/bin` } });
    await run('unarchive', { src: 'f', dest: 'd', extra_opts: ['--transform=s/one/uno/'] });
    expect(filesIn(shell)).toEqual(['./s/uno:1']);
  });

  describe('an archive that is unpacked already', () => {
    const RICH = `${TREE}; ln -s one s/link; echo 3 >s/${'long'.repeat(30)}; chown daemon s/one`;
    const NOTES_ITS_USE = '[ $1 = --version ] || echo >>../used; exec $real "$@"';

    test.each([
      ['tar cf f s', {}],
      ['tar czf f --format=pax -C s .', {}],
      ['tar czf f s', { extra_opts: ['--strip-components=1'], owner: 'bin', mode: '0750' }],
      ['head -c 3000000 /dev/urandom >s/a/large; tar czf f s', {}],
    ])('is not sent again after %s, and gives what tar gives', async (packing, more) => {
      const { run, shell } = workspace(`${RICH}; ${packing}`, wrapping('tar', NOTES_ITS_USE));
      const args = { src: 'f', dest: 'd', list_files: true, ...more };
      await run('unarchive', args);
      const byTar = await run('unarchive', { ...args, remote_src: true });
      shell('rm used');
      expect(await run('unarchive', args)).toEqual({ ...byTar, changed: false });
      expect(shell('ls')).not.toContain('used');
    });

    test('is unpacked again when its time differs', async () => {
      const { run, shell } = workspace(`${RICH}; tar czf f s; tar xf f -C d; touch -d 2001-01-01 d/s/one`, TARS.GNU());
      expect((await run('unarchive', { src: 'f', dest: 'd' })).changed).toBe(true);
      expect(shell('tar df f -C d')).toBe('');
    });

    describe.each(Object.keys(TARS))('with the tar of %s', (tar) => {
      const UNPACKED = `${RICH}; chown 4242:4343 s/a/*; tar czf f s; tar xf f -C d; cd d/s`;

      test.each([
        ['its content alone', 'echo 9 >one; touch -r ../../s/one one'],
        ['its mode', 'chmod 600 one'],
        ["a folder's mode", 'chmod 700 a'],
        ['its owner', 'chown root one'],
        ['an owner without a name', 'chown root a/*'],
        ['its group', 'chgrp bin one'],
        ["a link's target", 'ln -sf a link'],
        ['a pipe for a file', 'rm one; mkfifo one'],
      ])('is unpacked again, once, when %s differs', async (_, damage) => {
        const { run, shell } = workspace(`${UNPACKED}; ${damage}`, TARS[tar]());
        expect((await run('unarchive', { src: 'f', dest: 'd' })).changed).toBe(true);
        expect(shell('tar df f -C d')).toBe('');
        expect((await run('unarchive', { src: 'f', dest: 'd', remote_src: true })).changed).toBe(false);
      });

      test.each([
        ['tar cf f s', { owner: 'bin', group: 'daemon', mode: '0750' }],
        ['tar cf f s', { extra_opts: ['--no-same-owner'] }],
        ['tar cf f --owner=unknown:4242 --group="Domain Users:4343" s', {}],
        ['tar cf f --owner=daemon:4242 -C s .', {}],
      ])('rests after %s with %j', (packing, more) => expectToRest(`${RICH}; ${packing}`, tar, more));
    });

    describe.each(['BSD', 'BusyBox'])('with a folder whose mode the tar of %s cannot restore', (tar) => {
      test.each([
        ['chmod 750 s; tar cf f s', { exclude: ['one'] }],
        ['mkdir -p t/a; chmod 700 t/a; tar cf f s t', { extra_opts: ['--strip-components=1'] }],
      ])('rests after %s with %j', (packing, more) => expectToRest(`${TREE}; ${packing}`, tar, more));
    });

    test('still fails when it is cut short', async () => {
      const { run } = workspace(`${TREE}; seq 9000 >s/z; tar cf f s/one s/z; tar xf f -C d; truncate -s 4000 f`);
      await expect(run('unarchive', { src: 'f', dest: 'd' })).rejects.toThrow('Failed to find handler');
    });
  });

  test('takes a tar archive whose first name starts as a zip archive does', async () => {
    const { run, shell } = workspace('mkdir d; echo 1 >PKG-INFO; tar cf f PKG-INFO');
    await run('unarchive', { src: 'f', dest: 'd' });
    expect(filesIn(shell)).toEqual(['./PKG-INFO:1']);
  });

  test('excuses what the task sets, with a wrapped tar', async () => {
    const { run } = workspace(`${TREE}; tar cf f s`, wrapping('tar', 'exec $real "$@"'));
    const args = { src: 'f', dest: 'd', owner: 'daemon', extra_opts: ['--strip-components=1'] };
    expect([(await run('unarchive', args)).changed, (await run('unarchive', args)).changed]).toEqual([true, false]);
  });

  test.each([
    ['tar', 'tar cf f s', '[ "$1" = -x ] || exec $real "$@"'],
    ['unzip', 'zip -qr - s >f', '[ "$1" = -o ] || exec $real "$@"'],
  ])('fails when %s succeeds without unpacking', async (program, pack, code) => {
    const { run } = workspace(`${TREE}; ${pack}`, wrapping(program, code));
    await expect(run('unarchive', { src: 'f', dest: 'd' })).rejects.toThrow('reported no error, but s/ is not there');
  });

  describe.each(['gnu', 'busybox'])('zip archives, with %s', (target) => {
    const NAMES = ['docs/menü.txt', 'docs/menö.txt', 'отчёт/表.txt'];
    const UNPACKED = ['./docs/menö.txt:1', './docs/menü.txt:0', './отчёт/表.txt:2'];
    const zipping = (kind, names) => `mkdir d; ${MAKE_ZIP} f.zip ${kind} ${names.map((name) => `'${name}'`).join(' ')}`;
    const powerShell = [...NAMES, 'empty/'].map((name) => name.replace('/', '\\'));

    test.each([
      ['names in UTF-8 from Windows', zipping('windows', NAMES), {}, UNPACKED],
      ['backslashes', zipping('windows', powerShell), {}, UNPACKED],
      ['a choice among such names', zipping('windows', powerShell), { include: ['docs/*ü*'] }, ['./docs/menü.txt:0']],
      ['a backslash from Unix', zipping('unix', ['a\\b']), {}, ['./a\\b:0']],
      ['a control character', zipping('unix', ['Icon\r']), {}, ['./Icon\r:0']],
      ['all but a name in a code page', zipping('code-page', ['a', 'menü']), { exclude: ['men*'] }, ['./a:0']],
    ])('unpacks %s', async (_, given, args, files) => {
      const { converge, shell } = workspace(given, TARGETS[target]());
      await converge('unarchive', { src: 'f.zip', dest: 'd', owner: 'daemon', ...args });
      expect([filesIn(shell), shell('find d -type f ! -user daemon')]).toEqual([files, '']);
    });

    test('refuses a name in an unknown code page, and unpacks nothing', async () => {
      const { run, shell } = workspace(zipping('code-page', ['a', 'menü']), TARGETS[target]());
      await expect(run('unarchive', { src: 'f.zip', dest: 'd' })).rejects.toThrow('men? is in a Windows code page');
      expect(shell('ls d')).toBe('');
    });
  });

  test.each([
    ['the second name that an archive gives in UTF-8', `${MAKE_ZIP} f two-names menü`, '644'],
    ['the sizes of zip64', 'echo 0 >menü; zip -q -fz f.zip menü; mv f.zip f', '644'],
    ['the mode of a renamed member', `${MAKE_ZIP} f with-modes menü`, '755'],
    [
      'an archive that follows a program',
      `${MAKE_ZIP} z with-modes menü; cat /bin/true z >f.zip; zip -qA f.zip; mv f.zip f`,
      '755',
    ],
  ])('takes %s', async (_, given, mode) => {
    const { converge, shell } = workspace(`mkdir d; ${given}`);
    await converge('unarchive', { src: 'f', dest: 'd' });
    expect([filesIn(shell), shell('stat -c %a d/*')]).toEqual([['./menü:0'], mode]);
  });

  test('keeps names on a host that has no UTF-8 locale', async () => {
    const { converge, shell } = workspace(
      `${TREE}; LC_ALL=C.UTF-8 zip -qr f.zip s`,
      wrapping('unzip', 'LC_ALL=C exec $real "$@"'),
    );
    await converge('unarchive', { src: 'f.zip', dest: 'd' });
    expect(filesIn(shell)).toEqual(['./s/a/twö:2', './s/one:1']);
  });

  test('reads a long directory, and answers a damaged one with a plain failure', async () => {
    const { folder, host } = workspace(`${MAKE_ZIP} long unix $(seq -f %040g 2000); ${MAKE_ZIP} f two-names menü a`);
    const read = async (name) => readDirectory(host, name, readFileSync(`${folder}/${name}`).length);
    expect((await read('long')).entries.map(({ rawName }) => Number(rawName))).toEqual(
      Array.from({ length: 2000 }, (_, i) => i + 1),
    );
    const whole = readFileSync(`${folder}/f`);
    const damage = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1 });
    const property = fc.asyncProperty(damage, async (changes) => {
      const bytes = Buffer.from(whole);
      for (const [at, byte] of changes) bytes[at] = byte;
      writeFileSync(`${folder}/damaged`, bytes);
      await read('damaged').catch((error) => expect(error).toBeInstanceOf(ModuleFailure));
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });
});
