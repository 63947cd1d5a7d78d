import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, execute, REPOSITORY, scratch } from '../support/cli.ts';
import { hostList, play, runTasks } from './support.ts';

const PLAYBOOK = `${REPOSITORY}/bin/fettle-playbook.js -i a, -c local site.yml`;

describe('the commands', () => {
  test('a link picks the command by its own name', async () => {
    const cwd = scratch();
    symlinkSync(join(REPOSITORY, 'bin/fettle.js'), join(cwd, 'ansible-playbook'));
    const run = (flag) => execute(['./ansible-playbook', flag], { cwd });
    expect((await run('--help')).stdout).toMatch(/^Usage: ansible-playbook .*--start-at-task.*Examples:/s);
    expect((await run('--version')).stdout).toMatch(/^ansible-playbook \[core 2\.20\.3\]\n {2}config file = None\n/);
  });

  test.each([
    ['a bad flag', ['fettle', 'all', '--bogus'], 2, /unknown option/],
    ['a command without arguments', ['fettle', 'site.yml'], 5, /No argument passed.*run by fettle-playbook/s],
    ['a missing playbook', ['fettle-playbook', 'nope.yml'], 1, /nope\.yml/],
    ['broken YAML', ['fettle-playbook', 'bad.yml'], 4, /Origin: .*bad\.yml:2:\d+\n {3}2 \|/],
    [
      'a report that cannot be written',
      ['fettle-playbook', 'bad.yml', '--report', 'bad.yml/r.html'],
      5,
      /cannot write/,
    ],
  ])('%s has its exit code and no stack trace', async (_, args, rc, message) => {
    const run = await cli(args, { cwd: scratch({ 'bad.yml': '- hosts: all\n  tasks: a: b\n' }) });
    expect(run).toMatchObject({ rc, stdout: '', stderr: expect.stringMatching(message) });
    expect(run.stderr).not.toMatch(/^\s+at /m);
  });

  test('a closed pipe does not abandon the run', async () => {
    const tasks = [{ command: 'sleep 0.2' }, { debug: { msg: 'unread' } }, { command: 'touch done' }];
    const cwd = scratch({ 'site.yml': play(tasks) });
    const { stdout } = await execute(['bash', '-c', `${PLAYBOOK} | true; echo \${PIPESTATUS[0]}; ls done`], { cwd });
    expect(stdout).toBe('0\ndone\n');
  });

  test('output that is lost to a full disk is an error', async () => {
    const cwd = scratch({ 'site.yml': play([{ ping: null }]) });
    const run = await execute(['sh', '-c', `${PLAYBOOK} > /dev/full`], { cwd });
    expect(run).toMatchObject({ rc: 1, stderr: expect.stringContaining('output was lost') });
  });

  test('SIGTERM stops the run, prints the recap and exits 99', async () => {
    const cwd = scratch({ 'site.yml': play([{ shell: 'touch started; sleep 60' }, { command: 'touch late' }]) });
    const script = `${PLAYBOOK} & until [ -e started ]; do sleep 0.05; done; kill $!; wait $!; echo rc=$?; ls`;
    const { stdout } = await execute(['sh', '-c', script], { cwd });
    expect(stdout).toMatch(/PLAY RECAP.*rc=99\nsite.yml\nstarted\n$/s);
  });

  test('a run under nohup outlives a hangup', async () => {
    const cwd = scratch({ 'site.yml': play([{ shell: 'touch started; until [ -e go ]; do sleep 0.05; done' }]) });
    const script = `nohup ${PLAYBOOK} & until [ -e started ]; do sleep 0.05; done; kill -HUP $!; touch go; wait $!`;
    expect((await execute(['sh', '-c', script], { cwd })).rc).toBe(0);
  });

  test('colour needs a terminal or force', async () => {
    expect((await runTasks([{ ping: null }])).stdout).not.toContain('\x1b');
    const env = { ANSIBLE_FORCE_COLOR: '1', ANSIBLE_COLOR_OK: 'rgb050' };
    expect((await runTasks([{ ping: null }], { env })).stdout).toContain('\x1b[38;5;46mok: [a]\x1b[39m\n');
  });

  test("a host's control characters are shown, not obeyed", async () => {
    const command = String.raw`printf 'a\033]0;x\007\302\233b\rc'`;
    const args = ['fettle', 'a', '-i', 'a,', '-c', 'local', '-m', 'shell', '-a', command, '--live'];
    const { stdout } = await cli(args, { cwd: scratch() });
    expect(stdout).toContain(String.raw`a\u001b]0;x\u0007\u009bb\rc`);
    expect(stdout).not.toMatch(/[\x07\x1b\x9b\r]/);
  });

  test('a password is read from a pipe when there is no terminal, and masked', async () => {
    const cwd = scratch({ 'site.yml': play([{ command: 'echo piped-secret' }]) });
    const run = await execute(['setsid', '-w', 'sh', '-c', `${PLAYBOOK} -K -v`], { cwd, input: 'piped-secret\n' });
    expect(run).toMatchObject({
      rc: 0,
      stderr: 'BECOME password: \n',
      stdout: expect.stringContaining('"stdout": "********"'),
    });
  });
});

describe('--live', () => {
  test('prefixes lines, leaves register alone and honours no_log', async () => {
    const tasks = [
      { shell: 'echo one; echo two >&2; printf three', register: 'out' },
      { assert: { that: ['out.stdout_lines == ["one", "three"]', 'out.stderr == "two"'] } },
      { command: 'echo private', no_log: true },
    ];
    const { rc, stdout } = await runTasks(tasks, { args: ['--live'] });
    expect(rc).toBe(0);
    expect(stdout.match(/^\[a\].*/gm).sort()).toEqual(['[a] ! two', '[a] | one', '[a] | three']);
  });
});

describe('--plan', () => {
  test('groups identical changes, lists the unknown, changes nothing and exits 10', async () => {
    const tasks = [
      { name: 'motd', copy: { dest: 'motd', content: "{{ 'odd' if inventory_hostname == 'web2' else 'new' }}\n" } },
      { name: 'migrate', command: 'touch migrated' },
      { name: 'each', command: 'touch {{ item }}', loop: ['x'] },
      { name: 'settled', ping: null },
    ];
    const { rc, stdout, cwd } = await runTasks(tasks, {
      args: ['--plan'],
      hosts: hostList(3),
      files: { motd: 'old\n' },
    });
    expect(rc).toBe(10);
    expect(stdout).toMatch(/~ 2 hosts would change: web1, web3\n.*\+new\n {2}~ 1 host would change: web2\n.*\+odd\n/s);
    expect(stdout).toMatch(/migrate .*\n {2}\? 3 hosts unknown/);
    expect(stdout).toMatch(/each .*\n {2}\? 3 hosts unknown/);
    expect(stdout).not.toContain('settled');
    expect(stdout).toContain('3 of 3 hosts would change. 2 tasks could not be predicted.');
    expect(readFileSync(join(cwd, 'motd'), 'utf8')).toBe('old\n');
  });

  test.each([
    ['0 without drift', [{ ping: null }, { group_by: { key: 'g' } }], 0],
    ['2 for a failure, drift or not', [{ file: { path: 'd', state: 'directory' } }, { fail: null }], 2],
  ])('exits %s', async (_, tasks, rc) => {
    expect((await runTasks(tasks, { args: ['--plan'] })).rc).toBe(rc);
  });
});

describe('under GitHub Actions', () => {
  const env = { GITHUB_ACTIONS: 'true' };

  test('a failure is annotated once at its line, and an ignored or rescued one is not', async () => {
    const site = `- hosts: all
  gather_facts: false
  tasks:
    - {fail: , ignore_errors: true}
    - {block: [fail: ], rescue: [ping: ]}
    - name: "deploy: all, now"
      fail: {msg: "100%\\n::warning::x"}
`;
    const { stderr } = await runTasks([], { env, hosts: 'a,b', files: { 'site.yml': site } });
    expect(stderr.match(/^::.*/gm)).toEqual([
      expect.stringMatching(
        /^::error file=site.yml,line=6,title=deploy%3A all%2C now%3A failed on a%2C b::.*100%25%0A::warning::x$/,
      ),
    ]);
  });

  test("a host's text cannot issue workflow commands", async () => {
    const command = String.raw`printf '::error::a\n  ::add-mask::b\nx\r::debug::c\n#\043[group]d'`;
    const { stdout } = await cli(['fettle', 'a', '-i', 'a,', '-c', 'local', '-m', 'shell', '-a', command], {
      cwd: scratch(),
      env,
    });
    expect(stdout).toContain('add-mask');
    expect(stdout).not.toMatch(/^\s*::|##\[/m);
  });
});

describe('fettle-doc', () => {
  const files = {
    'mine.py': `DOCUMENTATION = r'''
short_description: Uses O(a)
options: {a: {description: [A thing], type: int}}
'''
EXAMPLES = """- mine:"""`,
    'roles/web/meta/argument_specs.yml': 'argument_specs: {main: {options: {port: {required: true}}}}',
  };
  const doc = (...args) => cli(['fettle-doc', ...args], { cwd: scratch(files) });

  test.each([
    [
      "a module's options",
      ['lineinfile'],
      /> MODULE ansible.builtin.lineinfile.*path \(path, required\).*aliases: .*dest/s,
    ],
    ['actions among the modules', ['-l', 'ansible.builtin'], /^ansible\.builtin\.debug +\S/m],
    ['a snippet', ['-s', 'ping'], /^- name: .*\n {2}ansible.builtin.ping:\n {4}data: +# /],
    ["a lookup's snippet", ['-t', 'lookup', '-s', 'env'], /^lookup\('ansible.builtin.env', < _terms >, default=\)$/m],
    ["a Python module's own words", ['-M', '.', 'mine'], /Uses `a`.*a \(int\)\n +A thing.*EXAMPLES\n\n- mine:/s],
    ["a role's arguments", ['-t', 'role', 'web'], /ROLE web, entry point main.*port \(str, required\)/s],
    ["a callback's settings", ['-t', 'callback', 'slack'], /set by: SLACK_CHANNEL, \[callback_slack\] channel/],
  ])('shows %s', async (_, args, text) => {
    expect((await doc(...args)).stdout).toMatch(text);
  });

  test('gives JSON, and suggests a name', async () => {
    const { stdout, stderr } = await doc('-j', 'ping', 'lineinfil');
    expect(JSON.parse(stdout).ping.doc.options.data).toMatchObject({ type: 'str', default: 'pong' });
    expect(stderr).toContain('did you mean "lineinfile"?');
  });
});
