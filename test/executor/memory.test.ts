import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyChange, changeBetween } from '../../src/values/change.ts';
import { repr } from '../../src/values/repr.ts';
import { seal } from '../../src/vault/cipher.ts';
import { runTasks } from '../output/support.ts';

/** Node ends a run whose objects and strings outgrow this, which is the same on any machine. */
const heapOf = (megabytes) => ({ NODE_OPTIONS: `--max-old-space-size=${megabytes}` });

const check = (...that) => ({ assert: { that } });
const rows = (count, row) => Array.from({ length: count }, (_, i) => `${row(i)}\n`).join('');

describe('a loop that adds to a variable', () => {
  const grow = (template, count) => ({
    set_fact: { v: template },
    loop: `{{ range(${count}) | list }}`,
    register: 'r',
  });

  test.each([
    ['a dict', "{{ v | default({}) | combine({'k' ~ item: item}) }}", 3000, 'v', 1],
    ['a list', '{{ [item] + v | default([]) }}', 5000, 'v', 1],
    ['a list in a dict', "{{ v | default({}) | combine({'a': [item]}, list_merge='append') }}", 5000, 'v.a', 1],
    ['a text', "{{ v | default('') }}{{ 'x' * 99 }}\n", 2000, 'v', 100],
  ])('keeps %s once, and still registers what each item set', async (_, template, count, path, each) => {
    const sizes = [0, 300, count - 1].map((i) => `r.results[${i}].ansible_facts.${path} | length == ${(i + 1) * each}`);
    const tasks = [grow(template, count), check(`${path} | length == ${count * each}`, ...sizes)];
    expect((await runTasks(tasks, { env: heapOf(64) })).rc).toBe(0);
  });

  test('shows each version to a callback', async () => {
    const tasks = [grow('{{ v | default([]) + [item] }}', 400)];
    const { stdout } = await runTasks(tasks, { env: { ANSIBLE_STDOUT_CALLBACK: 'json' } });
    const { results } = JSON.parse(stdout).plays[0].tasks[0].hosts.a;
    expect(results).toHaveLength(400);
    expect(results.map((result) => result.ansible_facts.v)).toEqual(results.map((_, i) => [...Array(i + 1).keys()]));
  });

  test('rebuilds any value from the one before it', () => {
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, 1, true, '', 'a', 'ab', 'aab', 'aba'),
        fc.array(tie('value'), { maxLength: 4 }),
        fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c', 1), tie('value'))).map((entries) => new Map(entries)),
      ),
    }));
    const property = fc.property(value, value, (old, now) => {
      expect(repr(applyChange(old, changeBetween(old, now)))).toBe(repr(now));
    });
    fc.assert(property, { seed: 1, numRuns: 3000 });
  });
});

test('a large vaulted file is copied, and masked, in little memory', async () => {
  const text = rows(200_000, (i) => `INSERT INTO "users" VALUES (${i}, 'zq${i * 7919}');`);
  const tasks = [{ copy: { src: 'dump', dest: 'out' } }, { command: 'tail -n 2 out' }];
  const files = { pw: 'pw', dump: seal(Buffer.from(text), Buffer.from('pw')) };
  const { rc, stdout, cwd } = await runTasks(tasks, {
    files,
    args: ['-v', '--vault-password-file', 'pw'],
    env: heapOf(48),
  });
  expect(rc).toBe(0);
  expect(stdout).toContain('"stdout": "********');
  expect(stdout).not.toMatch(/INSERT|zq\d/);
  expect(readFileSync(join(cwd, 'out'), 'utf8') === text).toBe(true);
});

describe('a large output', () => {
  const command = { shell: "printf '\\360\\237\\231\\202\\n'; seq 2000000", register: 'r' };

  test('is registered in little memory', async () => {
    expect((await runTasks([command, check('r.stdout | length == 14888897')], { env: heapOf(64) })).rc).toBe(0);
  });

  test('still has its lines', async () => {
    const lines = check(
      'r.stdout_lines | length == 2000001',
      "r.stdout_lines[-1] == '2000000'",
      "'7' in r.stdout_lines",
    );
    expect(
      (await runTasks([command, lines, { set_fact: { l: '{{ r.stdout_lines }}' } }, check("l[1] == '1'")])).rc,
    ).toBe(0);
  });
});

test.each([
  [{ lineinfile: { regexp: '^k7 ', line: 'k7 = new' } }, (text) => text.replace('k7 = v', 'k7 = new')],
  [{ lineinfile: { regexp: '[0-4] ', state: 'absent' } }, (text) => text.replace(/.*[0-4] .*\n/g, '')],
  [{ blockinfile: { block: 'a', marker: '#{mark}' } }, (text) => `${text}#BEGIN\na\n#END\n`],
  [{ ini_file: { option: 'k7', value: 'new' } }, (text) => text.replace('k7 = v', 'k7 = new')],
  [{ replace: { regexp: 'v$', replace: 'w' } }, (text) => text.replaceAll('v', 'w')],
])('%j edits a file of a million lines in little memory', async (task, edited) => {
  const text = rows(1_000_000, (i) => `k${i} = v`);
  const tasks = [{ ...task, args: { path: 'file' } }];
  const { rc, cwd } = await runTasks(tasks, { files: { file: text }, env: heapOf(64) });
  expect(rc).toBe(0);
  expect(readFileSync(join(cwd, 'file'), 'utf8') === edited(text)).toBe(true);
});
