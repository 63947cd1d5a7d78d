import { chmodSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { treeOf } from '../support/module.ts';
import { playOf, project } from './support.ts';

const SITE = {
  'site.yml': playOf(
    '{ name: Config, template: { src: app.j2, dest: "{{ root }}/app.conf" } }',
    '{ name: Motd, lineinfile: { path: "{{ root }}/motd", regexp: ^Hello, line: "Hello {{ who }}" } }',
    '{ name: Steady, copy: { content: "same\\n", dest: "{{ root }}/steady" } }',
    '{ name: Last, shell: "echo ran >> {{ root }}/log" }',
  ),
  'templates/app.j2': 'port={{ port }}\n',
  'group_vars/all.yml': 'port: 80\nwho: you\n',
  ...Object.fromEntries(
    ['web1', 'web2'].flatMap((host) => [
      [`${host}/app.conf`, 'port=1\n'],
      [`${host}/motd`, 'Top\nHello me\n'],
      [`${host}/steady`, 'same\n'],
    ]),
  ),
};

async function planned(files = {}, options = {}) {
  const site = project({ ...SITE, ...files }, { hosts: ['web1', 'web2'] });
  return { ...site, made: await site.plan(options) };
}

test('a plan changes nothing, and its apply makes what it showed', async () => {
  const site = await planned();
  expect(site.made.listed).toEqual(['Config: change', 'Motd: change', 'Last: unknown'].flatMap((one) => [one, one]));
  expect([site.read('web1/app.conf'), site.read('web1/log')]).toEqual(['port=1\n', undefined]);
  const { exitCode, stats, results } = await site.apply();
  expect([exitCode, stats.hosts.get('web2').changed]).toEqual([0, 3]);
  expect(['app.conf', 'motd', 'log'].map((name) => site.read(`web2/${name}`))).toEqual([
    'port=80\n',
    'Top\nHello you\n',
    'ran\n',
  ]);
  expect(results.filter(({ diffs }) => diffs)).toEqual([]);
});

describe('a host that has changed since the plan', () => {
  test.each([
    [
      'a file that is to be replaced',
      'app.conf',
      'port=1\nmine=1\n',
      'Config',
      /not the planned one.*-port=1.*-mine=1/s,
    ],
    ['a line that is to be replaced', 'motd', 'Top\nHello them\n', 'Motd', /-Hello me.*This run has.*-Hello them/s],
    ['a file that needed nothing', 'steady', 'mine\n', 'Steady', /not in the plan.*no change.*-mine/s],
  ])('%s fails that host alone, and stays', async (_, file, text, task, both) => {
    const site = await planned();
    site.write(`web1/${file}`, text);
    const { exitCode, refused, said } = await site.apply();
    expect([exitCode, refused, site.read(`web1/${file}`)]).toEqual([2, [`web1: ${task}`], text]);
    expect(said).toMatch(both);
    expect([site.read('web1/log'), site.read('web2/log')]).toEqual([undefined, 'ran\n']);
  });

  test('a change that is no longer needed, and another line of an edited file, are fine', async () => {
    const site = await planned();
    site.write('web1/app.conf', 'port=80\n');
    site.write('web1/motd', 'Another top\nHello me\n');
    expect((await site.apply()).exitCode).toBe(0);
    expect(site.read('web1/motd')).toBe('Another top\nHello you\n');
  });

  test('another mode is another change', async () => {
    const site = project({ 'site.yml': playOf('file: path={{ root }}/f mode=0600'), 'web1/f': '' });
    await site.plan();
    chmodSync(join(site.cwd, 'web1/f'), 0o640);
    expect((await site.apply()).refused).toEqual(['web1: file']);
    expect(statSync(join(site.cwd, 'web1/f')).mode & 0o777).toBe(0o640);
  });

  test('a folder is not removed with files that the plan did not show', async () => {
    const site = project({ 'site.yml': playOf('file: path={{ root }}/old state=absent'), 'web1/old/a': '' });
    await site.plan();
    site.write('web1/old/b', 'precious');
    expect([(await site.apply()).refused, site.read('web1/old/b')]).toEqual([['web1: file'], 'precious']);
  });

  test('a change between the trial and the real call is caught', async () => {
    const racing = `import { converge, defineModule, defineOptions, planWrite, readFile } from 'fettle/plugin';
      import { writeFileSync } from 'node:fs';
      export default defineModule({ doc: '', options: defineOptions({ path: { type: 'str', doc: '' } }), supportsCheck: true,
        run({ path }, context) {
          if (!context.check) writeFileSync(path, 'raced\\n');
          return converge({ read: (host) => readFile(host, path, { content: true }), decide: (file) => planWrite(file, 'new\\n') }, {}, context);
        } });`;
    const site = project({
      'site.yml': playOf('racing: path={{ root }}/f'),
      'library/racing.ts': racing,
      'web1/f': 'old\n',
    });
    await site.plan();
    expect([(await site.apply()).refused, site.read('web1/f')]).toEqual([['web1: racing'], 'raced\n']);
  });

  test('whatever drifts, each file ends as it was found or as it was planned', async () => {
    const line = fc.constantFrom('a=1\n', 'a=2\n', 'b=1\n', 'c=1\n');
    const file = fc.option(fc.array(line, { maxLength: 3 }).map((lines) => lines.join('')));
    const tasks = [
      'copy: { content: "a=2\\n", dest: "{{ root }}/0" }',
      'command: "true"',
      'copy: { content: "a=2\\nb=1\\n", dest: "{{ root }}/1" }',
      'file: { path: "{{ root }}/2", state: absent }',
    ];
    const three = fc.tuple(file, file, file);
    const property = fc.asyncProperty(three, three, fc.nat(2), async (before, others, drifted) => {
      const site = project({ 'site.yml': playOf(...tasks) });
      const put = (text, name) =>
        text === null ? rmSync(join(site.cwd, `web1/${name}`), { force: true }) : site.write(`web1/${name}`, text);
      before.forEach(put);
      await site.plan();
      const [was, found] = [before[drifted], others[drifted]];
      put(found, drifted);
      const wanted = ['a=2\n', 'a=2\nb=1\n', null][drifted];
      const { exitCode } = await site.apply();
      expect(site.read(`web1/${drifted}`) ?? null).toBe(exitCode === 0 ? wanted : found);
      // The plan shows that a file goes, and not what is in it. Nor does a diff tell an empty file from none.
      const isSame = drifted === 2 ? (was === null) === (found === null) : (was ?? '') === (found ?? '');
      expect(exitCode).toBe(isSame || found === wanted ? 0 : 2);
    });
    await fc.assert(property, { seed: 23, numRuns: 12 });
  });
});

describe('other inputs than the plan had are refused at the start', () => {
  const edit = (name, from, to) => (site) => site.write(name, site.read(name).replace(from, to));
  test.each([
    ['a task', edit('site.yml', 'echo ran', 'echo other'), {}, 'site.yml has changed'],
    ['a template', edit('templates/app.j2', 'port', 'Port'), {}, 'templates/app.j2 has changed'],
    ['a new file', (site) => site.write('templates/more.j2', ''), {}, 'templates/more.j2 is new'],
    [
      'a group variable',
      edit('group_vars/all.yml', '80', '81'),
      {},
      'the variable port is not the same for web1, web2',
    ],
    ['a host variable', edit('hosts', 'web2 ', 'web2 who=x '), {}, 'the variable who is not the same for web2'],
    ['an extra variable', () => {}, { extraVars: ['unused=1'] }, 'the variable unused is not the same'],
    ['a new host', edit('hosts', /$/, 'web3\n'), {}, 'the plan was not made for web3'],
    ['a limit', () => {}, { limit: 'web1' }, 'this run lacks web2'],
    ['tags', () => {}, { skipTags: ['x'] }, 'the tags are not the same'],
    ['become', () => {}, { settings: { become: true } }, 'the settings for become are not the same'],
  ])('%s', async (_, change, options, reason) => {
    const site = await planned();
    change(site);
    const before = treeOf(site.cwd);
    const error = await site.apply(options).catch((thrown) => thrown);
    expect([error.code, error.message]).toEqual(['plan-outdated', expect.stringContaining(reason)]);
    expect(treeOf(site.cwd)).toEqual(before);
  });

  test('a file that only a dynamic include reads', async () => {
    const site = project({ 'site.yml': playOf('include_tasks: more.yml'), 'more.yml': '- command: "true"' });
    await site.plan();
    site.write('more.yml', '- command: "false"');
    await expect(site.apply()).rejects.toThrow('more.yml has changed');
  });

  test('a plan in which a host failed', async () => {
    const site = project({ 'site.yml': playOf('lineinfile: path={{ root }}/missing line=x') });
    expect(await site.plan()).toMatchObject({ exitCode: 2, listed: ['lineinfile: failed'] });
    await expect(site.apply()).rejects.toMatchObject({ code: 'plan-incomplete' });
  });
});

describe('what the start cannot see is refused at its task', () => {
  const WORD = `"{{ lookup('env', 'WORD') }}"`;

  test.each([
    ['an argument of a command', `{ command: { argv: [touch, ${WORD}], chdir: "{{ root }}" } }`],
    ['the environment', `{ shell: "touch {{ root }}/$W", environment: { W: ${WORD} } }`],
    ['a hidden argument', `{ command: { argv: [touch, ${WORD}], chdir: "{{ root }}" }, no_log: true }`],
    ["a template's text", '{ template: { src: t.j2, dest: "{{ root }}/t" }, diff: false }'],
    ['an item', `{ file: "path={{ root }}/{{ item }} state=touch", loop: [${WORD}, last] }`],
    ['a condition', `{ shell: "touch {{ root }}/x", when: "lookup('env', 'WORD') == 'second'" }`],
    [
      'a lookup that runs a program',
      `{ debug: { msg: "{{ lookup('pipe', '[ $WORD = first ] || touch web1/' + lookup('env', 'WORD')) }}" } }`,
    ],
  ])('%s', async (_, task) => {
    const site = project({ 'site.yml': playOf(task), 't.j2': WORD });
    expect((await site.plan({ env: { WORD: 'first' } })).exitCode).toBe(0);
    const { refused, said } = await site.apply({ env: { WORD: 'second' } });
    expect([refused.length, readdirSync(join(site.cwd, 'web1'))]).toEqual([1, ['.keep']]);
    if (/no_log|diff: false/.test(task)) expect(said).not.toMatch(/first|second/);
  });

  test('a large file from outside the project', async () => {
    const site = project({ 'site.yml': playOf('copy: src=build.bin dest={{ root }}/'), 'build.bin': 'a'.repeat(2e6) });
    await site.plan();
    site.write('build.bin', 'b'.repeat(2e6));
    expect([(await site.apply()).refused, site.read('web1/build.bin')]).toEqual([['web1: copy'], undefined]);
    site.write('build.bin', 'a'.repeat(2e6));
    expect((await site.apply()).exitCode).toBe(0);
  });

  test('a planned command runs as often as it was planned', async () => {
    const task = `{ shell: "echo x >> {{ root }}/log", loop: "{{ range(lookup('env', 'N') | int) | list }}" }`;
    const site = project({ 'site.yml': playOf(task) });
    await site.plan({ env: { N: '2' } });
    expect([(await site.apply({ env: { N: '3' } })).exitCode, site.read('web1/log')]).toEqual([2, 'x\nx\n']);
  });
});

test('nothing in a play excuses a refusal, and always still runs', async () => {
  const copy = '{ copy: "content=x dest={{ root }}/f", ignore_errors: true, failed_when: false, retries: 2, delay: 0 }';
  const mark = (name) => `{ shell: "touch {{ root }}/${name}" }`;
  const block = `{ block: [${copy}, ${mark('next')}], rescue: [${mark('rescued')}], always: [${mark('always')}] }`;
  const site = project({ 'site.yml': playOf(block, mark('after')), 'web1/f': 'x' });
  await site.plan();
  site.write('web1/f', 'mine');
  const { exitCode, stats } = await site.apply({ allowDependent: true });
  expect([exitCode, stats.hosts.get('web1')]).toMatchObject([2, { failed: 1, ignored: 0, rescued: 0 }]);
  expect([readdirSync(join(site.cwd, 'web1')), site.read('web1/f')]).toEqual([['.keep', 'always', 'f'], 'mine']);
});

test('an apply with nothing to do takes no more round trips than a run', async () => {
  const tasks = Array.from({ length: 20 }, (_, n) => `copy: content=x dest={{ root }}/${n}`);
  const files = Object.fromEntries(tasks.map((_, n) => [`web1/${n}`, 'x']));
  const site = project({ 'site.yml': playOf(...tasks), ...files });
  expect((await site.plan()).roundTrips).toBeLessThan(4);
  expect(await site.apply()).toSatisfy(({ exitCode, roundTrips }) => exitCode === 0 && roundTrips < 4);
});
