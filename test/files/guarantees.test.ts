import { readdirSync } from 'node:fs';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { sh } from 'fettle/plugin';
import { expect, test, vi } from 'vitest';
import { resolveMode } from '../../src/toolkit/files/mode.ts';
import { readFile } from '../../src/toolkit/files/read.ts';
import { Scratch } from '../../src/toolkit/files/scratch.ts';
import { parseStatus } from '../../src/toolkit/files/status.ts';
import { planWrite } from '../../src/toolkit/files/write.ts';
import { cli, scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';
import { THROWAWAY_ROOT } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';
import { PATIENCE_MS } from '../support/patience.ts';
import { HAS_OTHER_TOOLS, IS_OTHER_SHELL } from '../support/shells.ts';
import { TARGETS, workspace } from './support.ts';

const templar = { scope: new Map(), with: () => templar, settle: (work) => work(), renderFile: ({ text }) => text };
const GIVEN = 'mkdir -p d s/a single; echo a >f; seq 9999 >long; cp f single; cp f long d; cp f long s/a; ln -s f link';

test.each([
  ['file', { path: 'd', state: 'directory', mode: '0755' }, 1],
  ['file', { path: 'link', src: 'f', state: 'link' }, 1],
  ['file', { path: 'gone', state: 'absent' }, 1],
  ['file', { path: 's', recurse: true, mode: 'u+r' }, 1],
  ['copy', { src: 'f', dest: 'd', mode: '0644' }, 1],
  ['copy', { src: 'long', dest: 'd/' }, 1],
  ['copy', { src: 's/', dest: 's' }, 1],
  ['copy', { src: 'single/', dest: 'd' }, 1],
  ['template', { src: 'f', dest: 'd/f' }, 1],
  ['lineinfile', { path: 'long', line: '77' }, 1],
  ['stat', { path: 'f' }, 1],
  ['copy', { content: 'new', dest: 'f' }, 2],
  ['copy', { src: 's/', dest: 'new' }, 2],
  ['lineinfile', { path: 'f', line: 'b', backup: true, validate: 'true %s' }, 2],
])('%s %j takes %i round trips', async (module, args, expected) => {
  const { run, host } = workspace(GIVEN);
  await host.platform();
  const before = host.roundTrips;
  const { changed } = await run(module, args, { templar });
  expect([changed, host.roundTrips - before]).toEqual([expected > 1, expected]);
});

test('a host without SELinux is sent nothing about labels', async () => {
  const { run, host } = workspace(GIVEN);
  const sent = [vi.spyOn(host, 'probe'), vi.spyOn(host, 'apply')];
  for (const [module, args] of [
    ['copy', { content: 'new', dest: 'f', backup: true }],
    ['copy', { src: 's', dest: 'new/' }],
    ['copy', { src: 's', dest: 'other', remote_src: true }],
    ['file', { path: 'a/b', state: 'directory' }],
  ]) {
    expect(await run(module, { ...args, setype: '_default', seuser: 'system_u' })).toMatchObject({ changed: true });
  }
  const scripts = sent.flatMap(({ mock }) => mock.calls.flatMap(([script]) => script));
  const code = scripts.flatMap(({ text, functions }) => [text, ...functions.map(({ body }) => body.text)]).join('\n');
  expect(code).toContain('mkdir');
  expect(code).not.toMatch(/chcon|matchpathcon|findmnt|%C|stat -f/);
});

test.each([
  ['', undefined],
  ['?', undefined],
  ['system_u:object_r:etc_t:s0:c1,c2', 'system_u:object_r:etc_t:s0:c1,c2'],
  ['system_u:object_r:etc_t:SECRET REL A/B', 'system_u:object_r:etc_t:SECRET REL A/B'],
])('a status that ends in %j has the label %j', (printed, label) => {
  expect(parseStatus(`4/81a4/0/root/0/root/1/2/3/0/0/0/8/4096/0/0/${printed}|name`).label).toBe(label);
});

test('a symbolic mode means what it means to chmod', () => {
  const action = fc.tuple(
    fc.constantFrom('+', '-', '='),
    fc.constantFrom('', 'r', 'rw', 'X', 'rwX', 's', 't', 'u', 'g', 'o'),
  );
  const clause = fc.tuple(fc.constantFrom('', 'u', 'g', 'o', 'a', 'go'), action).map((parts) => parts.flat().join(''));
  const rows = fc.sample(fc.tuple(fc.nat(0o7777), fc.array(clause, { minLength: 1, maxLength: 3 })), {
    numRuns: 100,
    seed: 1,
  });
  const script = rows.map(
    ([mode, clauses]) => `chmod ${mode.toString(8)} f; chmod -- ${clauses} f 2>/dev/null || :; stat -c %a f`,
  );
  const resolved = rows.map(([mode, clauses]) =>
    resolveMode(clauses.join(), { mode, isDirectory: false, umask: 0o22 }),
  );
  expect(resolved.map((mode) => mode.toString(8))).toEqual(workspace('touch f').shell(script.join('\n')).split('\n'));
});

test('fifty hosts that delegate lineinfile to one file leave fifty lines', async () => {
  const task = {
    lineinfile: { path: 'list', line: '{{ inventory_hostname }}', create: true },
    delegate_to: 'localhost',
  };
  const cwd = scratch({
    hosts: 'web[10:59]',
    'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, tasks: [task] }]),
  });
  const { rc, stdout } = await cli(['fettle-playbook', '-i', 'hosts', '-f', '50', 'site.yml'], { cwd });
  expect(rc, stdout).toBe(0);
  const { content } = await readFile(localHost({ cwd }), 'list', { content: true });
  expect(String(content).trim().split('\n').sort()).toEqual(Array.from({ length: 50 }, (_, i) => `web${i + 10}`));
  expect(readdirSync(cwd).filter((name) => name.includes('fettle'))).toEqual([]);
});

test('a change made between read and write is not lost', async () => {
  const meddler = '#!/bin/sh\\n[ -e done ] || echo theirs >>f; touch done';
  const { run, shell } = workspace(`echo old >f; printf '${meddler}' >meddle; chmod +x meddle`);
  await run('lineinfile', { path: 'f', line: 'ours', validate: './meddle %s', backup: true });
  expect(shell('cat f; echo; cat f.*~')).toBe('old\ntheirs\nours\n\nold\ntheirs');
});

test('a scratch folder goes when its session is cut', async () => {
  const { host, folder } = workspace();
  await Scratch.with(
    host,
    () => [folder],
    async (scratch) => {
      await scratch.write(Buffer.from('x'));
      expect(readdirSync(folder)).toHaveLength(1);
      await host.disconnect();
      await vi.waitFor(() => expect(readdirSync(folder)).toEqual([]), { timeout: PATIENCE_MS });
    },
  );
});

describeWith({ root: true, packages: ['acl', 'attr', 'busybox', 'strace'] }, 'writing', () => {
  test.each(Object.keys(TARGETS))('any bytes are read back as they are by %s', async (target) => {
    const { host, run } = workspace(':', TARGETS[target]());
    const property = fc.asyncProperty(fc.uint8Array({ maxLength: 60, size: 'max' }), async (content) => {
      await run('copy', { content, dest: 'f' });
      expect((await readFile(host, 'f', { content: true })).content).toEqual(Buffer.from(content));
    });
    await fc.assert(property, { numRuns: 25, seed: 1 });
  });

  test.skipIf(IS_OTHER_SHELL).each([
    ['an unchanged copy', 'copy', { src: 'f', dest: 'd/f', owner: 'root', group: 'root', mode: '0644' }, 'head stat'],
    ['an unchanged line', 'lineinfile', { path: 'f', line: 'a' }, 'head stat'],
    ['a file that is already gone', 'file', { path: 'gone', state: 'absent' }, ''],
    ['a new file', 'copy', { content: 'x', dest: 'new', owner: 'root', mode: '0644' }, 'stat mv'],
  ])('%s starts few programs', async (_, module, args, programs) => {
    const log = `${scratch()}/log`;
    const { run, host, shell } = workspace(GIVEN, { wrapper: ['strace', '-fqq', '-z', '-e', 'execve', '-o', log] });
    await host.platform();
    const started = () => Array.from(shell(`cat ${log}`).matchAll(/execve\("[^"]*\/([^"]*)"/g), ([, name]) => name);
    const before = started().length;
    await run(module, args);
    expect(started().slice(before).join(' ')).toBe(programs);
  });

  // FreeBSD's cp keeps no extended attributes.
  test.skipIf(HAS_OTHER_TOOLS).each([
    ['one file', { content: 'new', dest: 'd/f' }],
    ['a tree', { src: 's/', dest: 'd' }],
  ])('replacing %s keeps the ACL and extended attributes', async (_, args) => {
    const { run, shell } = workspace(
      'mkdir s d; touch s/g; printf new >s/f; echo old >d/f; setfacl -m u:daemon:rw d/f; setfattr -n user.a -v 1 d/f',
    );
    const look = 'getfacl d/f; getfattr -d d/f';
    const before = shell(look);
    await run('copy', args);
    expect([shell('cat d/f'), shell(look)]).toEqual(['new', before]);
  });

  test.each([
    ['a new secret under a default ACL', 'setfacl -d -m o:rx .', '0600'],
    ['a secret that replaces a public file', 'echo old >f', '0600'],
    ['a public file', 'echo old >f', '0644'],
  ])('%s is never more open than asked, and a cut leaves nothing', async (_, given, mode) => {
    const { host, shell, folder } = workspace(given);
    const before = shell('ls -A; cat f 2>&1 || :');
    const stream = new Readable({ read() {} });
    stream.push('secret\n'.repeat(20_000));
    const { steps } = planWrite(
      await readFile(host, 'f'),
      { size: 1e6, input: { size: 1e6, open: () => stream } },
      { mode },
    );
    const applying = expect(host.apply(steps)).rejects.toThrow();
    await vi.waitFor(() => shell('grep -rq secret .'), { timeout: PATIENCE_MS });
    const readable = shell(`setpriv --reuid=65534 --regid=65534 --clear-groups grep -rls secret ${folder} || :`);
    expect(readable !== '').toBe(mode === '0644');
    stream.destroy(new Error('cut'));
    await applying;
    await vi.waitFor(() => expect(shell('ls -A; cat f 2>&1 || :')).toBe(before), { timeout: 10_000 });
  });

  test('a user who is not root replaces a read-only file, and is told of a closed directory', async () => {
    const wrapper = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];
    const { run, shell } = workspace(
      'mkdir d s closed; echo a >d/f; echo b >s/f; touch s/g; chmod 444 d/f; chmod 700 closed; chown -R 65534 d',
      { wrapper },
    );
    await run('lineinfile', { path: 'd/f', line: 'z' });
    expect(shell('cat d/f')).toBe('a\nz');
    await run('copy', { src: 's/', dest: 'd' });
    expect(shell('cat d/f; stat -c %a d/f')).toBe('b\n444');
    expect((await run('find', { paths: '.', recurse: true })).skipped_paths).toHaveProperty(['./closed']);
    await expect(run('stat', { path: 'closed/f' })).rejects.toThrow('Permission denied');
    await expect(run('copy', { content: 'x', dest: 'closed/f' })).rejects.toThrow('Permission denied');
  });

  test('a user who is not root copies read-only directories', async () => {
    const wrapper = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];
    const { run, shell } = workspace('mkdir -p d s/a; touch s/a/f s/g; chmod 555 s s/a; chown 65534 d', { wrapper });
    await run('copy', { src: 's', dest: 'd', remote_src: true });
    expect(shell('ls -A d; stat -c %a d/s d/s/a')).toBe('s\n555\n555');
  });

  test('a full disk leaves the old file, and a mounted file needs unsafe_writes', async () => {
    const { run, host } = workspace('mkdir d; echo old >t; touch f; head -c 300000 /dev/zero >big', {
      wrapper: [THROWAWAY_ROOT],
    });
    await host.apply([sh`mount -t tmpfs -o size=64k tmpfs d && cp t d/f && mount --bind t f`]);
    await expect(run('copy', { src: 'big', dest: 'd/f' })).rejects.toThrow('No space left');
    await expect(run('copy', { content: 'new', dest: 'f' })).rejects.toThrow('busy');
    expect(await host.query(sh`cat d/f f; find . -name '*fettle*'`)).toBe('old\nold\n');
    await run('copy', { content: 'new', dest: 'f', unsafe_writes: true });
    expect(await host.query(sh`cat t; find . -name '*fettle*'`)).toBe('new');
  });
});
