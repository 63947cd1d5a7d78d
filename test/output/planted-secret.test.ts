import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, scratch } from '../support/cli.ts';
import { smtpServer, webhook } from './servers.ts';
import { play, playbookArgs, runTasks } from './support.ts';

// Every secret holds this word, in surroundings that need escaping. Any trace of it is a leak.
const TRACE = /zq7/;
const SECRETS = { vaulted: `zq7"va\\ult'é`, key: 'zq7-line-one\nzq7-line-two\n', ansible_password: 'zq7-login' };

const TASKS = [
  { name: 'Use {{ vaulted }}', command: { argv: ['echo', 'readable', '{{ vaulted }}', '{{ key }}'] } },
  {
    shell: 'printf zq; sleep 0.1; echo 7-become; echo {{ vaulted | quote }} >&2; exit 1',
    ignore_errors: true,
    check_mode: false,
  },
  { command: 'echo {{ ansible_password }}', loop: ['{{ vaulted }}', { nested: ['{{ key }}'] }] },
  { ping: null, loop: ['{{ vaulted }}'], when: false },
  { copy: { dest: 'state/out', content: 'json={{ vaulted | to_json }}\n{{ key }}' } },
  { include_tasks: 'inner.yml', loop: ['{{ vaulted }}'] },
  { command: 'false {{ vaulted | quote }}', retries: 1, delay: 0, ignore_errors: true },
  { set_stats: { data: { stat: '{{ vaulted }}' } } },
  { set_fact: { n: '{{ {}[key] }}' }, ignore_errors: true },
  { fail: { msg: 'readable {{ vaulted }}' } },
];

async function project(tasks) {
  const cwd = scratch({
    'site.yml': play(tasks, { vars: { ansible_password: SECRETS.ansible_password } }),
    'inner.yml': '- ping:',
    'group_vars/all.yml': JSON.stringify({ vaulted: SECRETS.vaulted, key: SECRETS.key }),
    'state/out': 'old\n',
    'logs/.keep': '',
    'vault-password': 'open sesame',
    'become-password': 'zq7-become',
  });
  await cli(['fettle-vault', 'encrypt', '--vault-password-file', 'vault-password', 'group_vars/all.yml'], { cwd });
  const passwords = ['--vault-password-file', 'vault-password', '--become-password-file', 'become-password'];
  const env = { ANSIBLE_LOG_PATH: 'logs/log', ANSIBLE_CALLBACK_TREE_DIR: 'logs', JUNIT_OUTPUT_DIR: 'logs' };
  return {
    run: (args, more) =>
      cli([...playbookArgs(), ...passwords, '--report', 'logs/r.html', ...args], { cwd, env: { ...env, ...more } }),
    logs: () => readdirSync(join(cwd, 'logs')).map((name) => readFileSync(join(cwd, 'logs', name), 'utf8')),
  };
}

describe('a planted secret', () => {
  test.each([
    ['the default callback', [], {}],
    ['YAML results', [], { ANSIBLE_CALLBACK_RESULT_FORMAT: 'yaml' }],
    ['minimal', [], { ANSIBLE_STDOUT_CALLBACK: 'minimal' }],
    ['oneline', [], { ANSIBLE_STDOUT_CALLBACK: 'oneline' }],
    ['json', [], { ANSIBLE_STDOUT_CALLBACK: 'json' }],
    ['a plan', ['--plan'], {}],
  ])('is in no output of %s, nor of the callbacks beside it', async (_, args, env) => {
    const [{ run, logs }, slack, smtp] = [await project(TASKS), await webhook(), await smtpServer()];
    const mail = `[callback_mail]\nsmtphost=127.0.0.1\nsmtpport=${smtp.port}\nsender=a@example.test\nto=b@example.test`;
    const { rc, stdout, stderr } = await run(['-vvvv', '--diff', '--live', ...args], {
      ...env,
      ANSIBLE_CONFIG: scratch({ 'ansible.cfg': mail }),
      ANSIBLE_CALLBACKS_ENABLED: 'junit,tree,profile_tasks,slack,mail',
      ANSIBLE_SHOW_CUSTOM_STATS: '1',
      ANSIBLE_DISPLAY_ARGS_TO_STDOUT: '1',
      SLACK_WEBHOOK_URL: slack.url,
      GITHUB_ACTIONS: 'true',
    });
    expect(rc).toBe(2);
    const outputs = [stdout, stderr, ...logs().filter(Boolean), JSON.stringify(smtp.mails)];
    expect(outputs).toHaveLength(7);
    for (const output of outputs) expect(output).toContain('readable ********');
    for (const output of [...outputs, JSON.stringify(slack.posts)]) expect(output).not.toMatch(TRACE);
  });

  test('is printed by debug, on the screen only', async () => {
    const { run, logs } = await project([{ debug: { var: 'vaulted' } }]);
    expect((await run([], { ANSIBLE_CALLBACKS_ENABLED: 'junit,tree' })).stdout).toContain(
      JSON.stringify(SECRETS.vaulted),
    );
    expect(logs().join('')).not.toMatch(TRACE);
  });

  test('is shown with --show-secrets', async () => {
    const { run } = await project(TASKS);
    const { stdout } = await run(['--show-secrets', '-v']);
    expect(stdout).toMatch(TRACE);
    expect(stdout).not.toContain('readable ********');
  });
});

describe("a loop's registered arguments", () => {
  const NESTED = `
    import { defineModule, defineOptions } from 'fettle/plugin';
    const pin = { type: 'str', secret: true, doc: '' };
    const options = defineOptions({ pin, db: { type: 'dict', options: { pin }, doc: '' } }, { freeForm: 'pin' });
    export default defineModule({ doc: '', options, run: () => ({}) });`;
  const looped = (task) => ({ ...task, loop: [1], register: 'done', ignore_errors: true });

  test('keep secrets out of the labels of a later loop', async () => {
    const tasks = [
      { command: { cmd: 'true', stdin: 'zq7' }, no_log: true },
      { nested: { db: { pin: 'zq7' } } },
      { nested: { _raw_params: 'zq7' } },
      { nested: { pinn: '{{ "zq" ~ 7 }}' } },
    ].flatMap((task) => [looped(task), { ping: null, loop: '{{ done.results }}' }]);
    const { rc, stdout } = await runTasks(tasks, { files: { 'library/nested.ts': NESTED } });
    expect(rc).toBe(0);
    expect(stdout.match(/'module_args'/g)).toHaveLength(3);
    expect(stdout).not.toMatch(TRACE);
  });

  test.each(['default', 'json'])('do not reach the %s callback', async (callback) => {
    const task = looped({ command: { cmd: 'false', stdin: '{{ "zq" ~ 7 }}' }, retries: 1, delay: 0 });
    const { stdout } = await runTasks([task], { args: ['-vvv'], env: { ANSIBLE_STDOUT_CALLBACK: callback } });
    expect(stdout).toContain('"rc": 1');
    expect(stdout).not.toMatch(TRACE);
  });
});
