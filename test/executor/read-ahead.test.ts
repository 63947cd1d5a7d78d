import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { toPlain } from 'fettle';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { PLAY, play } from './support.ts';

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];
const FILES = Object.fromEntries(NAMES.map((name) => [name, `${name}\n`]));
/** The round trip of the `ping` that starts the session. */
const START = 1;

// Work that seems to have taken a second gives way, which would split a batch on a machine that stalls.
beforeEach(() => {
  const clock = vi.spyOn(process, 'uptime').mockReturnValue(process.uptime());
  return () => clock.mockRestore();
});

/** Runs one task, whose lines are given. `items` has each item's status, and `roundTrips` leaves out the start. */
async function loop(lines, files = {}, options = {}) {
  const task = lines.join('\n      ');
  const run = await play({ ...FILES, ...files, 'site.yml': `${PLAY}  tasks:\n    - ping:\n    - ${task}\n` }, options);
  if (run.error) throw run.error;
  const items = run.events.filter(({ type }) => type === 'item-result');
  return {
    ...run,
    roundTrips: run.roundTrips - START,
    items: items.map(({ status }) => status).join(' '),
    results: items.map(({ result }) => toPlain(result)),
    read: (name) => readFileSync(join(run.cwd, name), 'utf8'),
  };
}

const OVER_NAMES = `loop: [${NAMES}]`;
const SAME_CONTENT = 'copy: {dest: "{{ item }}", content: "{{ item }}\\n"}';

describe('items that change nothing share one round trip', () => {
  test.each([
    ['file', 'file: {path: "{{ item }}", state: file}'],
    ['missing files', 'file: {path: "no-{{ item }}", state: absent}'],
    ['copy', SAME_CONTENT],
    ['template', 'template: {src: name.j2, dest: "{{ item }}"}'],
    ['lineinfile', 'lineinfile: {path: a, regexp: "^{{ item }}x", state: absent}'],
    ['stat', 'stat: {path: "{{ item }}"}'],
  ])('%s', async (_, action) => {
    const lines = [action, OVER_NAMES, 'register: out', 'changed_when: out is changed'];
    const files = { 'name.j2': '{{ item }}\n' };
    // Under test, the first use of a plugin waits for its import, which would split the batch.
    await loop(lines, files);
    expect(await loop(lines, files)).toMatchObject({ items: 'ok ok ok ok ok ok', roundTrips: 1 });
  });

  test('a long loop is read in windows that widen', async () => {
    const run = await loop(['file: {path: "no-{{ item }}", state: absent}', 'loop: "{{ range(176) | list }}"']);
    expect(run.roundTrips).toBe(2);
  });
});

test('each item gets its own file, among links, missing files and bytes of every kind', async () => {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const { cwd } = await loop(['file: {src: b, dest: link, state: link}'], { bytes, twin: bytes, 'odd\n name': 'a\n' });
  const pairs = ['a a', 'a missing', 'bytes twin', 'b link', 'a b', 'a odd\n name'].map((pair) => pair.split(/ (.*)/s));
  const action = `copy: {src: "${cwd}/{{ item[0] }}", dest: "${cwd}/{{ item[1] }}", follow: true}`;
  const run = await loop([action, `loop: ${JSON.stringify(pairs)}`], {}, { check: true });
  // A name with a line break is read alone.
  expect(run).toMatchObject({ items: 'ok changed ok ok changed ok', roundTrips: 2 });
  expect(run.results.map(({ size }) => size)).toEqual([2, undefined, 256, 2, undefined, 2]);
});

test("a file that holds one of head's headings does not pass for its neighbour", async () => {
  const files = { a: 'a\n\n==> b <==\nother\n' };
  const run = await loop(['lineinfile: {path: "{{ item }}", line: other}', 'loop: [a, b]'], files);
  expect([run.items, run.read('b')]).toEqual(['ok changed', 'b\nother\n']);
});

test('large files are told apart by their checksums', async () => {
  const large = (letter) => letter.repeat(20_000);
  const files = { source: large('a'), a: large('a'), b: large('b'), 'c\\ *': large('a') };
  const run = await loop(['copy: {src: source, dest: "{{ item }}"}', "loop: [a, b, 'c\\ *']"], files, { check: true });
  expect(run).toMatchObject({ items: 'ok changed ok', roundTrips: 1 });
});

test('stat says the same of files that are read together as of each alone', async () => {
  const { cwd } = await loop(['file: {src: b, dest: link, state: link}'], {
    large: Buffer.alloc(5 << 20),
    'in/side': '',
  });
  const lines = [
    `stat: {path: "${cwd}/{{ item }}"}`,
    'loop: [a, missing, link, in, large, b, /dev/null, a/x]',
    'ignore_errors: true',
  ];
  const described = async (readAhead) =>
    (await loop(lines, {}, { settings: { readAhead } })).results.map(({ stat, msg }) => ({ ...stat, msg, atime: 0 }));
  expect(await described(true)).toEqual(await described(false));
});

describe('what was read ahead is dropped', () => {
  test.each([
    ['when the first item changes the host', '[x, a]', 'changed changed'],
    ['when a later one does', '[a, a, x, a, a]', 'ok ok changed changed ok'],
  ])('%s', async (_, items, statuses) => {
    const run = await loop(['copy: {dest: a, content: "{{ item }}\\n"}', `loop: ${items}`]);
    expect([run.items, run.read('a')]).toEqual([statuses, 'a\n']);
  });

  test('with a failure that an earlier item then mends', async () => {
    const action = 'file: {path: new, state: "{{ item }}", mode: "0600"}';
    const run = await loop([action, 'loop: [absent, touch, file]']);
    expect([run.items, statSync(join(run.cwd, 'new')).mode & 0o777]).toEqual(['ok changed ok', 0o600]);
  });

  test('at no further round trip for a loop that changes everything', async () => {
    const run = await loop(['lineinfile: {path: a, line: "{{ item }}x"}', OVER_NAMES]);
    expect([run.roundTrips, run.read('a')]).toEqual([12, 'a\nax\nbx\ncx\ndx\nex\nfx\n']);
  });

  test('for a file too large to be read ahead whole', async () => {
    const large = `${'filler\n'.repeat(20_000)}last\n`;
    const run = await loop(['lineinfile: {path: large, line: "{{ item }}"}', 'loop: [last, last, new]'], { large });
    expect([run.items, run.read('large') === `${large}new\n`]).toEqual(['ok ok changed', true]);
  });
});

describe('an effect of rendering happens once for each item, in its turn', () => {
  const pipe = `lookup('pipe', 'cat a >>' ~ playbook_dir ~ '/log')`;
  const filter = `import { appendFileSync, readFileSync } from 'node:fs';
import { defineFilter } from 'fettle/plugin';
const run = (folder) => appendFileSync(folder + '/log', readFileSync(folder + '/a')) ?? '';
export default { note: defineFilter({ volatile: true, run }) };`;

  test.each([
    ['a lookup', `{{ ${pipe} }}`],
    ['a lookup in a variable of hostvars', '{{ hostvars.web1[item] }}'],
    ["a user's filter", '{{ playbook_dir | note }}'],
    ["a user's filter through map", "{{ [playbook_dir] | map('note') | join }}"],
  ])('%s', async (_, effect) => {
    const noting = ['a', 'x', 'y'].map((name) => `${name}: "{{ lookup('pipe', 'cat a >>log') }}"\n`).join('');
    const files = { 'filter_plugins/note.js': filter, 'host_vars/web1.yml': noting };
    const run = await loop([`copy: {dest: a, content: "{{ item }}${effect}\\n"}`, 'loop: [a, x, y]'], files);
    expect([run.items, run.read('log')]).toEqual(['ok changed changed', 'a\na\nx\n']);
  });
});

test("an item sees the one before it under the task's register name", async () => {
  const run = await loop([SAME_CONTENT, 'loop: [a, b, c]', 'register: out', "when: out.dest | default('') != 'b'"]);
  expect(run.items).toBe('ok ok skipped');
});

test('an item with an environment of its own is read with it', async () => {
  const run = await loop(['file: {path: $NAME, state: file}', 'environment: {NAME: "{{ item }}"}', 'loop: [a, b, c]']);
  expect(run.results.map(({ path }) => path)).toEqual(['a', 'b', 'c']);
});

test.each([
  ['break_when', 'loop_control: {break_when: item == "z"}'],
  ['timeout', 'timeout: 60'],
  ['pause', 'loop_control: {pause: 0.01}'],
])('a loop with %s does not read ahead', async (_, keyword) => {
  expect((await loop([SAME_CONTENT, OVER_NAMES, keyword])).roundTrips).toBe(NAMES.length);
});
