import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli } from '../support/cli.ts';
import { playOf, project } from './support.ts';

const WORD = `{{ lookup('env', 'WORD') }}`;
const word = (WORD) => ({ env: { WORD } });

describe('what a task that cannot be predicted sends to its host is compared at the start', () => {
  test.each([
    ['a script', 'script: bin/one an argument', 'bin/one', 'has changed'],
    ['a guarded script', 'script: { cmd: bin/one, creates: "{{ root }}/x" }', 'bin/one', 'has changed'],
    ['an archive', 'unarchive: src=bin/one dest={{ root }}/later', 'bin/one', 'has changed'],
    ["a request's body", 'uri: url=file:///nowhere src=bin/one', 'bin/one', 'has changed'],
    ['a folder', '{ copy: "src=bin/ dest={{ root }}", async: 5 }', 'bin/two', 'is new'],
  ])('%s', async (_, task, file, state) => {
    const site = project({ 'site.yml': playOf('command: "true"', task), 'bin/one': '#!/bin/sh\n' });
    await site.plan();
    site.write(file, '#!/bin/sh\ntouch web1/unplanned\n');
    await expect(site.apply()).rejects.toThrow(`${file} ${state}`);
  });
});

test('a template that the plan could not try must come out as it did', async () => {
  const site = project({
    'site.yml': playOf('shell: rm -rf web1/d/t', 'template: src=t dest={{ root }}/d'),
    t: WORD,
    'web1/d/t/.keep': '',
  });
  expect((await site.plan(word('one'))).listed).toEqual(['shell: unknown', 'template: unknown']);
  expect([(await site.apply(word('two'))).refused, site.read('web1/d/t')]).toEqual([['web1: template'], undefined]);
  expect([(await site.apply(word('one'))).exitCode, site.read('web1/d/t')]).toEqual([0, 'one']);
});

test('a file that was written while planning gets no other change', async () => {
  const site = project({ 'site.yml': playOf('{ template: "src=t dest={{ root }}/f", check_mode: false }'), t: WORD });
  expect([(await site.plan(word('one'))).listed, site.read('web1/f')]).toEqual([['template: applied'], 'one']);
  expect((await site.apply(word('one'))).exitCode).toBe(0);
  expect([(await site.apply(word('two'))).refused, site.read('web1/f')]).toEqual([['web1: template'], 'one']);
  site.write('web1/f', 'mine');
  expect([(await site.apply(word('one'))).refused, site.read('web1/f')]).toEqual([['web1: template'], 'mine']);
});

test('check_mode that follows ansible_check_mode is planned', async () => {
  const task = '{ copy: "content=x dest={{ root }}/f", check_mode: "{{ ansible_check_mode }}" }';
  const site = project({ 'site.yml': playOf(task) });
  expect((await site.plan()).listed).toEqual([expect.stringMatching(/^copy: change/)]);
  expect([(await site.apply()).exitCode, site.read('web1/f')]).toEqual([0, 'x']);
});

describe('a file that is written without a diff', () => {
  test.each([
    ['that has appeared', undefined, 'mine'],
    ['that has grown', 'old', 'old and mine'],
    ['that has other bytes', 'ab', 'cd'],
  ])('does not replace one %s', async (_, planned, found) => {
    const site = project({ 'site.yml': playOf('copy: src=binary dest={{ root }}/f'), binary: 'a\0' });
    const restore = () => (planned ? site.write('web1/f', planned) : rmSync(join(site.cwd, 'web1/f'), { force: true }));
    restore();
    await site.plan();
    site.write('web1/f', found);
    expect([(await site.apply()).refused, site.read('web1/f')]).toEqual([['web1: copy'], found]);
    restore();
    expect([(await site.apply()).said, site.read('web1/f')]).toEqual(['', 'a\0']);
  });

  test('is not copied from a file on the host that has changed', async () => {
    const task = 'copy: src={{ root }}/a dest={{ root }}/b remote_src=true';
    const site = project({ 'site.yml': playOf(task), 'web1/a': '1' });
    await site.plan();
    site.write('web1/a', '2');
    expect([(await site.apply()).refused, site.read('web1/b')]).toEqual([['web1: copy'], undefined]);
    site.write('web1/a', '1');
    expect([(await site.apply()).said, site.read('web1/b')]).toEqual(['', '1']);
  });
});

test("an earlier change to a folder does not let its removal take a stranger's file", async () => {
  const tasks = playOf(
    'file: path={{ root }}/d mode=0700',
    'copy: content=x dest={{ root }}/d/ours',
    '{ name: Remove, file: "path={{ root }}/d state=absent" }',
  );
  const [drifted, steady] = [1, 2].map(() => project({ 'site.yml': tasks, 'web1/d/old': '' }));
  await drifted.plan();
  drifted.write('web1/d/precious', 'mine');
  expect([(await drifted.apply()).refused, drifted.read('web1/d/precious')]).toEqual([['web1: Remove'], 'mine']);
  await steady.plan();
  expect([(await steady.apply()).said, readdirSync(join(steady.cwd, 'web1'))]).toEqual(['', ['.keep']]);
});

test.each(['ansible_ssh_host', 'ansible_ssh_user', 'ansible_sudo_user', 'ansible_become_flags'])(
  'a task does not run with another %s',
  async (name) => {
    const site = project({ 'site.yml': playOf('command: touch web1/f'), 'group_vars/all.yml': `${name}: "${WORD}"` });
    await site.plan(word('one'));
    expect([(await site.apply(word('two'))).refused, site.read('web1/f')]).toEqual([['web1: command'], undefined]);
    expect((await site.apply(word('one'))).exitCode).toBe(0);
  },
);

test("a host's text adds no line to the plan", async () => {
  const text = '{{ n.content | b64decode }}';
  const site = project({
    'site.yml': playOf(
      '{ slurp: "src={{ root }}/n", register: n }',
      `{ name: "${text}", copy: { content: x, dest: "{{ root }}/${text}" } }`,
      `lineinfile: { path: "{{ root }}/missing/${text}", line: x }`,
    ),
    'web1/n': 'x\n+forged',
  });
  const { stdout } = await cli(['fettle-playbook', '-i', 'hosts', 'site.yml', '--plan', '--out', 'p'], site);
  expect(stdout).toContain('\nx\\n+forged  (site.yml:5)');
  expect(stdout).not.toMatch(/^ {0,6}\+forged/m);
});
