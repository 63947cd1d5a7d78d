// Each piece of work here would go on for hours. So a test passes by ending, and measures no time.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { isRunning, pidIn } from '../support/processes.ts';
import { PINNED_VERSION } from '../support/version.ts';
import { play } from './support.ts';

const ODD = `${'a'.repeat(60)}!`;
/** V8 runs the first, and the interpreter the second. */
const [NATIVE, INTERPRETED] = ['^(a+)+$', '^(a*)*$'];
const ENDLESS = '{% for i in range(1000000) %}{{ range(100000) | sum }}{% endfor %}';

const FILES = {
  odd: `${ODD}\n`,
  /** No line takes long, but all of them do. */
  many: Array.from({ length: 100_000 }, (_, i) => `${'a'.repeat(23)}!${i}\n`).join(''),
  [`folder/${ODD}.yml`]: '{}',
  'endless.j2': ENDLESS,
};

const site = (tasks, keywords = {}) => ({
  ...FILES,
  'site.yml': JSON.stringify([{ hosts: 'all', gather_facts: false, vars: { odd: ODD }, tasks, ...keywords }]),
});

const RUNAWAYS = {
  lineinfile: { lineinfile: { path: 'odd', regexp: NATIVE, line: 'x' } },
  'lineinfile over many lines': { lineinfile: { path: 'many', regexp: NATIVE, line: 'x' } },
  replace: { replace: { path: 'odd', regexp: INTERPRETED } },
  blockinfile: { blockinfile: { path: 'odd', block: 'x', insertafter: `(?=${INTERPRETED})` } },
  'find by content': { find: { paths: '.', patterns: 'odd', contains: NATIVE } },
  'find by name': { find: { paths: 'folder', patterns: NATIVE, use_regex: true } },
  assemble: { assemble: { src: 'folder', dest: 'out', regexp: NATIVE } },
  include_vars: { include_vars: { dir: 'folder', files_matching: NATIVE } },
  wait_for: { wait_for: { path: 'odd', search_regex: NATIVE } },
  'a filter': { debug: { msg: `{{ odd | regex_replace('${NATIVE}') }}` } },
  'a condition': { debug: null, when: `odd is match('${INTERPRETED}')` },
  'a verdict': { debug: null, failed_when: `[odd] | select('match', '${NATIVE}') | list == []` },
  'a template file': { template: { src: 'endless.j2', dest: 'out' } },
  'a lookup': { set_fact: { x: "{{ lookup('template', 'endless.j2') }}" } },
  'one filter': { set_fact: { x: "{{ range(1000000) | select('in', range(-1000000, 0) | list) | list }}" } },
};

test('a timeout ends every kind of runaway', async () => {
  // One host for each, so that they wait together.
  const tasks = Object.values(RUNAWAYS).map((task, i) => ({
    block: [{ ...task, timeout: 2 }],
    when: `inventory_hostname == 'h${i}'`,
  }));
  const hosts = `${tasks.map((_, i) => `h${i}`)}`;
  const { results } = await play(site(tasks, { strategy: 'free' }), { hosts, settings: { forks: tasks.length } });
  const failureOf = (i) => results.find(({ host, status }) => host === `h${i}` && status === 'failed')?.error.summary;
  expect(Object.keys(RUNAWAYS).map((kind, i) => `${kind}: ${failureOf(i)}`)).toEqual(
    Object.keys(RUNAWAYS).map((kind) => expect.stringMatching(`${kind}: .*Timed out after 2`)),
  );
});

test.each(['lineinfile', 'replace', 'a condition', 'a template file'])(
  'another host finishes the play beside %s, and an abort ends the run',
  async (kind) => {
    const stop = new AbortController();
    const tasks = [
      { block: [RUNAWAYS[kind]], when: "inventory_hostname == 'stuck'" },
      { command: 'sleep 0.3' },
      { name: 'last', ping: null },
    ];
    const { exitCode, stats } = await play(site(tasks, { strategy: 'free' }), {
      hosts: 'stuck,fine',
      settings: { forks: 2 },
      signal: stop.signal,
      onEvent: ({ type, task }) => type === 'result' && task.name === 'last' && stop.abort(),
    });
    expect([exitCode, stats.hosts.get('fine').ok]).toEqual([99, 2]);
  },
);

test.each([
  ['an inventory script', { inventory: ['slow'] }],
  ['a vault password script', { vaultPasswordFiles: ['slow'] }],
])('an abort ends a run that waits for %s, and the script too', async (_, settings) => {
  const [stop, pidFile] = [new AbortController(), join(scratch(), 'pid')];
  const slow = `#!/bin/sh\necho $$ >${pidFile}; exec sleep 600\n`;
  const running = play({ ...site([]), slow }, { settings, signal: stop.signal });
  const pid = await pidIn(pidFile);
  stop.abort();
  expect((await running).exitCode).toBe(99);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

describe('a signal ends the run with its recap', () => {
  const doubling = Object.fromEntries(
    Array.from({ length: 40 }, (_, i) => [`${i}.yml`, `[import_tasks: ${i + 1}.yml, import_tasks: ${i + 1}.yml]`]),
  );
  const sum = { set_fact: { x: '{{ range(1000000) | sum }}' }, loop: '{{ range(1000000) | list }}' };

  test.each([
    ['SIGINT', 'a pattern', RUNAWAYS.lineinfile],
    ['SIGTERM', 'a template', RUNAWAYS['a template file']],
    ['SIGTERM', 'a loop of set_fact', sum],
    ['SIGINT', 'a hash', { debug: { msg: "{{ 'a' | password_hash('sha512', rounds=999999999) }}" } }],
    ['SIGTERM', 'imports that keep doubling', { include_tasks: '0.yml' }],
  ])('%s during %s', async (signal, _, task) => {
    const cwd = scratch({ ...site([{ name: 'slow', ...task }]), ...doubling, '40.yml': '[]' });
    const command = join(import.meta.dirname, '../../bin/fettle-playbook.js');
    const env = { HOME: cwd, PATH: process.env.PATH, ...PINNED_VERSION };
    const child = spawn(process.execPath, [command, '-i', 'a,', '-c', 'local', 'site.yml'], { cwd, env });
    let output = '';
    child.stdout.on('data', (text) => {
      if (!output.includes('[slow]') && (output + text).includes('[slow]')) setTimeout(() => child.kill(signal), 300);
      output += text;
    });
    const [code] = await once(child, 'close');
    expect([code, output]).toEqual([99, expect.stringContaining('PLAY RECAP')]);
  });
});

describe('endless recursion fails the host once, at the include that began it', () => {
  const again = { include_tasks: 'again.yml' };
  const role = { include_role: { name: 'again' } };

  test.each([
    ['rescue', again, [{ block: [{ fail: null }], rescue: [again] }]],
    ['every section of a block', again, [{ block: [again], rescue: [again], always: [again] }]],
    ['a loop', again, [{ ...again, loop: [1, 2], loop_control: { loop_var: 'turn' } }]],
    ['a role that rescues itself', role, [{ block: [role], rescue: [role] }]],
  ])('through %s', async (_, first, tasks) => {
    const outer = { block: [first], always: [{ debug: { msg: 'tidied' } }] };
    const files = { 'again.yml': JSON.stringify(tasks), 'roles/again/tasks/main.yml': JSON.stringify(tasks) };
    const { exitCode, results, said } = await play({ ...site([outer]), ...files });
    expect([exitCode, said]).toEqual([2, ['tidied']]);
    expect(results.at(-2).error.summary).toMatch('nested more than 1000 deep');
  });

  test('and a rescue around that include takes the failure', async () => {
    const outer = { block: [again], rescue: [{ debug: { msg: 'rescued' } }] };
    const { exitCode, stats, said } = await play({ ...site([outer]), 'again.yml': JSON.stringify([again]) });
    expect([exitCode, said, ...stats.hosts.values()]).toMatchObject([0, ['rescued'], { failed: 0, rescued: 1 }]);
  });

  test('through a handler', async () => {
    const notifying = { debug: null, changed_when: true, notify: 'again' };
    const files = { 'again.yml': JSON.stringify([notifying, again]) };
    const { exitCode, results } = await play({
      ...site([notifying], { handlers: [{ name: 'again', ...again }] }),
      ...files,
    });
    expect([exitCode, results.at(-1).error.code]).toEqual([2, 'include-cycle']);
  });
});
