import { cpSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { applyPlan, planPlaybook, readPlan, reviewAsMarkdown } from 'fettle';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { loadSettings } from '../../src/config/load.ts';
import { readPlanFile } from '../../src/executor/plan/plan-file.ts';
import { cli, execute, REPOSITORY, scratch } from '../support/cli.ts';
import { playOf, project } from './support.ts';

const KEY = { ANSIBLE_PLAN_KEY: 'the key of these tests, which is no secret' };
const SITE = {
  'site.yml': playOf('{ name: Write, copy: { content: "new\\n", dest: "{{ root }}/f" } }'),
  'web1/f': 'old\n',
};
const run = ({ cwd }, words, env = {}) => cli(['fettle-playbook', '-i', 'hosts', ...words.split(' ')], { cwd, env });

test('a plan is saved, shown again and applied, and a refusal shows both changes', async () => {
  const site = project(SITE);
  const made = await run(site, 'site.yml --plan --out site.plan');
  expect(made).toMatchObject({ rc: 10, stdout: expect.stringMatching(/1 host would change: web1\n.*-old\n +\+new/s) });
  expect(['site.plan', '.ansible/fettle.key'].map((name) => statSync(join(site.cwd, name)).mode & 0o777)).toEqual([
    0o600, 0o600,
  ]);
  expect(await run(site, '--show-plan site.plan')).toEqual({ ...made, rc: 0 });
  site.write('web1/f', 'mine\n');
  const { rc, stdout } = await run(site, 'site.yml --apply site.plan');
  expect([rc, stdout]).toEqual([2, expect.stringMatching(/The plan has:\n.*-old\n.*This run has:\n.*-mine\n/s)]);
  site.write('web1/f', 'old\n');
  expect([(await run(site, 'site.yml --apply site.plan')).rc, site.read('web1/f')]).toEqual([0, 'new\n']);
});

test.each([
  ['--out p', '--out needs --plan'],
  ['--apply p --check', '--apply cannot be used with --check'],
  ['--allow x', '--allow needs --apply'],
  ['--plan --markdown --show-secrets', '--markdown cannot be used with --show-secrets'],
])('%s is refused', async (words, reason) => {
  expect(await run(project(SITE), `site.yml ${words}`)).toMatchObject({
    rc: 5,
    stderr: expect.stringContaining(reason),
  });
});

test("the library's functions refuse options that do not apply", async () => {
  for (const refused of [
    planPlaybook('x', { check: false }),
    applyPlan('p', 'x', { check: true }),
    applyPlan('p', 'x', { limit: 1 }),
  ]) {
    await expect(refused).rejects.toMatchObject({ code: 'bad-run-option' });
  }
});

describe('the file', () => {
  test('never takes the place of another kind of file', async () => {
    const site = project(SITE);
    await expect(site.plan({ out: 'site.yml' })).rejects.toMatchObject({ code: 'plan-unwritable' });
    expect(site.read('site.yml')).toBe(SITE['site.yml']);
  });

  test.each([
    ['is empty', () => '', 'not-a-saved-file'],
    ['is cut short', (text) => text.slice(0, -20), 'plan-altered'],
    ['has another header', (text) => text.replace('"made":"2', '"made":"1'), 'plan-altered'],
    ['is from a later version', (text) => text.replace('"version":1', '"version":99'), 'saved-by-later-version'],
    ['has a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`, undefined],
  ])('that %s', async (_, change, code) => {
    const site = project(SITE);
    await site.plan();
    site.write('site.plan', change(site.read('site.plan')));
    expect((await site.apply().catch((error) => error)).code).toBe(code);
    expect(site.read('web1/f')).toBe(code ? 'old\n' : 'new\n');
  });

  test('needs its key, which cannot be a short one', async () => {
    const site = project(SITE);
    await site.plan({ env: KEY });
    await expect(site.apply()).rejects.toMatchObject({ code: 'plan-wrong-key' });
    await expect(site.apply({ env: { ANSIBLE_PLAN_KEY: 'x'.repeat(32) } })).rejects.toMatchObject({
      code: 'plan-wrong-key',
    });
    await expect(site.plan({ env: { ANSIBLE_PLAN_KEY: 'hunter2' } })).rejects.toMatchObject({ code: 'weak-key' });
  });

  test('holds no secret even inside its seal, and a changed one is still noticed', async () => {
    const tasks = playOf(
      'copy: { content: "a {{ vaulted }} b {{ db_password }}\\n", dest: "{{ root }}/f" }',
      'command: echo {{ vaulted }} -p{{ db_password }} --token=written-out',
      "{ command: \"echo {{ lookup('env', 'WORD') }}\", no_log: true }",
      `{ copy: { content: "{{ lookup('env', 'WORD') }}", dest: "{{ root }}/g" }, diff: false }`,
    );
    const site = project({
      'site.yml': tasks,
      pass: 'x',
      'group_vars/all.yml': 'vaulted: from-the-vault',
      'web1/f': 'password = on-the-host\n',
    });
    await cli(['fettle-vault', 'encrypt', '--vault-password-file', 'pass', 'group_vars/all.yml'], { cwd: site.cwd });
    const options = { settings: { vaultPasswordFiles: ['pass'] }, extraVars: ['db_password=from-a-flag'] };
    const { text } = await site.plan({ ...options, env: { ...KEY, WORD: 'from-outside' } });
    expect(text).toContain('+a ******** b ********');
    const inside = JSON.stringify(
      readPlanFile(join(site.cwd, 'site.plan'), loadSettings({ env: KEY, cwd: site.cwd, report() {} })),
    );
    expect(inside).not.toMatch(/from-the-vault|from-a-flag|from-outside|written-out|on-the-host/);
    expect(site.read('site.plan')).toMatch(
      /^\{"format":"fettle plan","version":1,"made":"[^"]+","key":"\w{8}"\}\n[\w+/=]+\n$/,
    );
    const { refused, said } = await site.apply({ ...options, env: { ...KEY, WORD: 'from-elsewhere' } });
    expect([refused, said]).toEqual([['web1: command'], expect.not.stringContaining('from-')]);
  });

  // Never make a fixture again: add one for each new version of the format.
  test.each(['version-1'])('of %s opens, and applies', async (name) => {
    const cwd = scratch();
    cpSync(join(import.meta.dirname, 'fixtures', name), cwd, { recursive: true });
    const options = { cwd, env: { HOME: cwd, PATH: process.env.PATH, ...KEY } };
    const { plays } = await readPlan('site.plan', options);
    expect(plays).toEqual(JSON.parse(readFileSync(join(cwd, 'review.json'), 'utf8')).plays);
    const { exitCode } = await applyPlan('site.plan', 'site.yml', {
      ...options,
      settings: { inventory: ['hosts'] },
      allowDependent: true,
    });
    const read = (file) => readFileSync(join(cwd, 'host', file), 'utf8');
    expect([exitCode, read('app.conf'), read('answer'), read('restarted')]).toEqual([
      0,
      'port=8080\nworkers=4\n',
      'yes',
      '',
    ]);
    expect(read('stamp')).toBe(/\+(\d{4}-.*Z)/.exec(reviewAsMarkdown({ plays, hostCount: 1 }))[1]);
  });
});

test("in Markdown, hosts' text stays inside code", async () => {
  const hostile = '```\n# Approved @everyone\n``````\n<img src=x>\r[a](b)\u202e\x1b[2J\n';
  const site = project({
    'site.yml': playOf(
      '{ slurp: "src={{ root }}/f", register: f }',
      '{ name: "`{{ f.content | b64decode }}", copy: "content=x dest={{ root }}/f" }',
    ),
    'web1/f': hostile,
  });
  const { rc, stdout } = await run(site, 'site.yml --plan --markdown');
  const outsideCode = stdout.replace(/^(`{3,})diff\n.*?\n\1$/gms, 'BLOCK').replace(/(?<!`)(`+) .*? \1(?!`)/g, 'SPAN');
  expect([rc, outsideCode]).toEqual([
    10,
    '## Plan\n\n1 of 1 host would change.\n\n### Play SPAN\n\n#### SPAN at SPAN\n\nSPAN\n\nBLOCK\n',
  ]);
  expect(stdout).toContain('```````diff\n');
  expect(stdout).toContain('-<img src=x>\\u000d[a](b)\\u202e\\u001b[2J\n');
});

test("the example workflow's commands plan, and apply with a reviewer's allowance", async () => {
  const { jobs } = load(readFileSync(join(REPOSITORY, 'examples/plan/github-workflow.yml'), 'utf8'));
  const site = project({
    ...SITE,
    'site.yml': `${SITE['site.yml']}      when: not ansible_check_mode\n`.replace(/\} \}\n +(when.*)/, '}, $1 }'),
  });
  const step = (job, name, env = {}) => {
    const script = `fettle-playbook() { "$0" "$@"; }\n${jobs[job].steps.find((one) => one.name === name).run}`;
    return execute(['bash', '-ec', script, join(REPOSITORY, 'bin/fettle-playbook.js')], {
      cwd: site.cwd,
      env: { ...KEY, ...env },
    });
  };
  expect([(await step('plan', 'Plan')).rc, site.read('plan.md')]).toEqual([
    0,
    expect.stringContaining('depends on ansible_check_mode'),
  ]);
  expect([(await step('apply', 'Apply')).rc, site.read('web1/f')]).toEqual([2, 'old\n']);
  expect([(await step('apply', 'Apply', { ALLOW: 'yes' })).rc, site.read('web1/f')]).toEqual([0, 'new\n']);
});
