import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runPlaybook } from '../../src/index.ts';
import { writtenPasswords } from '../../src/secrets/password-names.ts';
import { seal } from '../../src/vault/cipher.ts';
import { cli, scratch } from '../support/cli.ts';
import { runTasks } from './support.ts';

const sealed = (text) => seal(Buffer.from(text), Buffer.from('pw'));

const withVault = (vault, tasks, { args = [], files = {}, ...more } = {}) =>
  runTasks(tasks, {
    ...more,
    args: ['--vault-password-file', 'pw', ...args],
    files: { pw: 'pw', 'group_vars/all.yml': sealed(vault), ...files },
  });

/** The keys at every depth, and the kind of every value. */
function shapeOf(value) {
  if (Array.isArray(value)) return value.map(shapeOf);
  if (typeof value !== 'object' || value === null) return typeof value;
  return Object.entries(value).map(([key, item]) => [key, shapeOf(item)]);
}

describe('a vault that holds ordinary words', () => {
  const VAULT = 'words: [ansible, changed, stdout, results, exists, system, command, before, failed, address]';
  const TASKS = [
    { setup: { gather_subset: '!all,!min,platform' } },
    { 'ansible.builtin.command': 'true', loop: [1], loop_control: { loop_var: 'ansible_n' }, register: 'done' },
    { ping: null, loop: '{{ done.results }}' },
    { stat: { path: '/' } },
    { command: 'true', loop: [1], no_log: true },
    { set_fact: { changed_files: { system_name: 1 } } },
    { debug: { var: 'ansible_facts.system' } },
  ];

  test('leaves the structure of JSON, the log, tree and junit as it is', async () => {
    const env = {
      ANSIBLE_STDOUT_CALLBACK: 'json',
      ANSIBLE_CALLBACKS_ENABLED: 'junit,tree',
      ANSIBLE_CALLBACK_TREE_DIR: 'tree',
      JUNIT_OUTPUT_DIR: 'junit',
      ANSIBLE_LOG_PATH: 'log',
    };
    const masked = await withVault(VAULT, TASKS, { env });
    const shown = await withVault(VAULT, TASKS, { env, args: ['--show-secrets'] });
    const document = JSON.parse(masked.stdout);
    expect(shapeOf(document)).toEqual(shapeOf(JSON.parse(shown.stdout)));
    const { task, hosts } = document.plays[0].tasks[1];
    expect([task.name, hosts.a.results[0].ansible_loop_var]).toEqual(['ansible.builtin.command', 'ansible_n']);
    for (const path of ['log', 'tree/a', `junit/${readdirSync(join(masked.cwd, 'junit'))[0]}`]) {
      const text = readFileSync(join(masked.cwd, path), 'utf8').replaceAll('&quot;', '"');
      expect(text).toContain('"ansible_facts.system":');
      expect(text).not.toMatch(/\*{8}\w*":/);
    }
  });
});

describe('what a vault holds stays out of the output', () => {
  const echo = (text) => ({ command: `echo ${text}` });
  const PHRASE = `v: ${'zq7a zq7b zq7c '.repeat(8)}zq7d`;

  test.each([
    ['a number', 'v: [77123456, 77.12345]', [echo('{{ v[0] }}'), { ping: null, loop: '{{ v }}' }], /77\.?1234/],
    ['a date', 'v: 1977-07-07', [echo('{{ v }}'), { set_fact: { w: '{{ v }}' } }], /1977/],
    [
      'a short PIN',
      'v: {pin: 7707, password: zq}',
      [echo('{{ v.pin }}'), { set_fact: { w: '{{ v }}' } }],
      /\b7707\b|zq/,
    ],
    ['a key', 'v: {name: a, tok_zq7x91: b}', [{ ...echo('{{ item.key }}'), with_dict: '{{ v }}' }], /zq7/],
    [
      'keys that are plain words',
      'v: {zqcustomer: a}',
      [{ set_fact: { w: '{{ v }}' } }, echo('{{ v | first }}')],
      /zq/,
    ],
    ['a folded passphrase', PHRASE, [{ shell: 'cat', args: { stdin: '{{ {"k": v} | to_nice_yaml }}' } }], /zq7/],
    ['a passphrase in a diff', PHRASE, [{ copy: { dest: 'out', content: '{{ v | wordwrap(20) | comment }}' } }], /zq7/],
    ['a split passphrase', PHRASE, [echo('{{ v }}')], /zq7/],
    ['the text of a template', 'v: "pg://me:zq7pass@{{ 1 }}"', [echo('{{ v }}')], /zq7/],
  ])('%s', async (_, vault, tasks, trace) => {
    const { rc, stdout, stderr } = await withVault(vault, tasks, { args: ['-v', '--diff', '--live'] });
    expect([rc, stderr]).toEqual([0, '']);
    expect(stdout).toMatch(/[^*]\*{8}[^*]/);
    expect(stdout).not.toMatch(trace);
  });

  test('but the names of its variables and fields do not', async () => {
    const vault = 'database_login: {password: zq7pass, schema: a}\nshop_users:\n- {username: b, comment: c}';
    const tasks = [{ set_fact: { w: '{{ [database_login, shop_users] }}' } }, echo('database_login: schema comment')];
    const { stdout } = await withVault(vault, tasks, { args: ['-v'] });
    expect(stdout).toContain('[{"password": "********", "schema": "a"}, [{"comment": "c", "username": "b"}]]');
    expect(stdout).toContain('"stdout": "database_login: schema comment"');
  });

  test('even a value that no task has read', async () => {
    const inline = (vault) => `!vault |\n${vault.replace(/^(?=.)/gm, '  ')}`;
    const foreign = seal(Buffer.from('x'), Buffer.from('another password'));
    const files = {
      'host_vars/a.yml': `v: ${inline(sealed('zq7inline'))}\nw: ${inline(foreign)}\nansible_su_pass: zq7become`,
      hosts: sealed('b licence=zq7licence'),
      config: 'zq7inline zq7become zq7licence',
    };
    const { stdout } = await withVault('{}', [{ shell: 'cat config; false' }], { files, args: ['-i', 'hosts'] });
    expect(stdout).toContain('"stdout": "******** ******** ********"');
  });
});

test('a password variable that a task sets is masked in its result', async () => {
  const tasks = [
    { add_host: { name: 'b', ansible_password: '{{ "zq" ~ 7 }}login' } },
    { set_fact: { ansible_become_password: '{{ 77123450 + 6 }}' } },
  ];
  const { stdout } = await runTasks(tasks, { args: ['-v'] });
  expect(stdout.match(/password": "\*{8}"/g)).toHaveLength(2);
});

describe('a password in the source line of an error', () => {
  test.each([
    ['hosts', 'a ansible_password=zq7pass oops'],
    ['hosts', 'a ansible_password=zq7 zq7more ansible_user=me'],
    ['hosts', 'a ansible_ssh_pass="zq7 ansible_user=me'],
    ['hosts', 'a[1:x] ansible_become_pass=zq7'],
    ['hosts', '[all:vars]\nansible_password zq7pass'],
    ['hosts.yml', 'all:\n  vars:\n    ansible_password: zq7: zq7'],
    ['hosts.yml', 'all:\n  vars:\n    ansible_password: *zq7'],
    ['hosts.yml', 'all:\n  vars:\n    ansible_password: !zq7pass'],
    ['hosts.yml', 'all:\n  vars:\n    db_password: @zq7'],
    ['hosts.yml', 'all:\n  hosts:\n    a: {ansible_password: "zq7{{pass", ansible_connection: ssh}'],
    ['hosts.toml', '[all.vars]\nansible_password = zq7pass'],
  ])('is hidden in %s: %j', async (name, text) => {
    const cwd = scratch({ [name]: `${text}\n` });
    const { stdout, stderr } = await cli(
      ['fettle', 'all', '-i', name, '-c', 'local', '-m', 'debug', '-a', 'msg={{ansible_password}}'],
      { cwd },
    );
    expect(stdout + stderr).toMatch(/\d \| .*\*{3}/);
    expect(stdout + stderr).not.toContain('zq7');
  });

  test.each([
    ['user: {name: a, password: zq7, shell: b}', ['zq7']],
    ['user: name=a password=zq7 shell=b', ['zq7']],
    ['url: https://me:zq7@host/', ['zq7']],
    ['command: tool --api-key=zq7 --all=1', ['zq7']],
    ['private_key: |\n  zq7a\n  zq7b\nnext: c', ['zq7a', 'zq7b']],
    ['password: "{{ word }}"\nupdate_password: always\npassword_file: /a\nbypass: b\nwhen: token == 1', []],
    ['secret:\n  name: a', []],
  ])('is found in %j', (text, passwords) => {
    expect(writtenPasswords(text).map((range) => text.slice(...range))).toEqual(passwords);
  });

  test('is hidden in the error that the library rejects with', async () => {
    const cwd = scratch({
      pw: 'pw',
      'v.yml': sealed('v: zq7vault'),
      'site.yml': '- import_playbook: "{{ v }}"\n  vars: {password: zq7}',
    });
    const settings = { inventory: ['a,'], vaultPasswordFiles: [join(cwd, 'pw')] };
    const error = await runPlaybook(join(cwd, 'site.yml'), { cwd, settings, extraVars: ['@v.yml'] }).catch(
      (error) => error,
    );
    expect(error.message).toContain('********');
    expect(error.stack + JSON.stringify(error.diagnostic)).not.toContain('zq7');
  });
});

test.each([
  [{ ANSIBLE_SHOW_SECRETS: 'true' }, {}],
  [{ ANSIBLE_CONFIG: 'my.cfg' }, { 'my.cfg': '[defaults]\nshow_secrets = true' }],
])('secrets are shown with %j', async (env, files) => {
  const { stdout } = await withVault('v: zq7vault', [{ fail: { msg: '{{ v }}' } }], { env, files });
  expect(stdout.match(/zq7vault/g)).toHaveLength(2);
});

test('a failed no_log task says why, and quotes no value', async () => {
  const cases = [
    [{ command: { cmd: 'hashtool --stdin', stdin: '{{ w }}' } }, 'No such file or directory (hashtool); exit code 2'],
    [{ command: '{{ w }} --stdin' }, 'No such file or directory; exit code 2'],
    [{ command: 'cat zq7literal' }, 'No such file or directory; exit code 1'],
    [{ shell: 'echo {{ w }} | hashtool' }, 'not found (hashtool); exit code 127'],
    [{ shell: 'echo {{ w }} >&2; exit 3' }, 'exit code 3'],
    [{ command: 'echo {{ nope }} zq7literal' }, 'a variable, or a key of one, is undefined (nope)'],
    [{ debug: { msg: '{{ {}[w] }}' } }, 'a variable, or a key of one, is undefined'],
    [{ copy: { src: 'gone', dest: '{{ w }}' } }, 'a file was not found on the controller (gone)'],
    [{ file: { path: 'a', state: '{{ w }}' } }, 'an option has a value that is not among its choices'],
    [{ fail: { msg: '{{ w }}' } }, 'the task failed; no_log hides why'],
  ];
  const keywords = { no_log: true, ignore_errors: true, vars: { w: 'zq7' } };
  const { stdout, stderr } = await runTasks(
    cases.map(([task]) => task),
    { keywords, args: ['-vvv'] },
  );
  const reasons = stdout.match(/(?<=^\[ERROR\]: ).*/gm).map((line) => line.replace(/.* but this: /, ''));
  expect(reasons).toEqual(cases.map(([, reason]) => reason));
  expect(stdout + stderr).not.toContain('zq7');
});
