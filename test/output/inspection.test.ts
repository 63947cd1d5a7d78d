import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { locate } from '../../src/diagnostics/diagnostic.ts';
import { inspect } from '../../src/index.ts';
import { cli, scratch } from '../support/cli.ts';

const ROLE = {
  'site.yml': '- {hosts: all, roles: [web]}',
  'roles/web/handlers/main.yml': '- {name: Reload, listen: changed, ping: }\n- {name: "Restart {{ unit }}", ping: }',
  'roles/web/templates/broken.j2': 'ok\n{% if a %}',
  'roles/web/templates/go.j2': '{{ .Name }} [[ name ]]',
  'roles/web/tasks/os-Debian.yml': '- ping: {dta: 1}',
  'roles/other/tasks/main.yml': '- pinng:',
  'roles/other/handlers/main.yml': '- {name: Other, ping: }',
};

describe('preflight', () => {
  test.each([
    ['a misspelt module, even under a condition', '- {pinng: , when: x}', ['error unknown-module main.yml:1']],
    ["another system's module under a condition", '- {win_feature: , when: x}', ['warning unknown-module main.yml:1']],
    [
      'a keyword, and goes on',
      '- {ping: , regster: x}\n- win_feature:',
      ['error unknown-keyword main.yml:1', 'error unknown-module main.yml:2'],
    ],
    ['an option beside a template', '- file: {path: "{{ p }}", stat: x}', ['error unknown-option main.yml:1']],
    [
      'a constant value beside a template',
      '- file: {path: "{{ p }}", state: dir}',
      ['error invalid-choice main.yml:1'],
    ],
    ['a missing option', '- file: {state: absent}', ['error missing-option main.yml:1']],
    ['no option that may come from elsewhere', '- {file: {state: absent}, args: "{{ more }}"}', []],
    ['no option that may be omitted', '- ping: {other: "{{ x | default(omit) }}"}', []],
    ['no option that package passes on', '- package: {name: a, update_cache: true}', []],
    [
      'a filter, a test and a lookup',
      `- debug:\n    msg: "{{ lookup('fil', a | lowr) }}"\n  failed_when: a is definedd`,
      ['error unknown-lookup main.yml:2', 'error unknown-filter main.yml:2', 'error unknown-test main.yml:3'],
    ],
    [
      'broken expressions',
      '- {assert: {that: [a ==]}}\n- {ping: , until: a b}',
      ['error template-syntax main.yml:1', 'error template-syntax main.yml:2'],
    ],
    [
      'a broken template file in a loop',
      '- {template: {src: "{{ item }}.j2", dest: x}, loop: [broken]}',
      ['error template-syntax broken.j2:2'],
    ],
    [
      'nothing under other delimiters',
      '- template: {src: go.j2, dest: x, variable_start_string: "[[", variable_end_string: "]]"}',
      [],
    ],
    [
      'a variable by whether it is used',
      '- debug: {var: a}\n  vars:\n    a: "{{ 1 + }}"\n    b: "{{ 2 + }}"',
      ['error template-syntax main.yml:3', 'warning template-syntax main.yml:4'],
    ],
    [
      'missing files',
      '- copy: src=a dest=b\n- include_tasks: c.yml\n- script: d.sh -x',
      [1, 2, 3].map((line) => `error file-not-found main.yml:${line}`),
    ],
    [
      'a file that an earlier task may make',
      '- command: touch built\n- copy: src=built dest=b',
      ['warning file-not-found main.yml:2'],
    ],
    ["no host's own file", '- copy: src=a dest=b remote_src=true', []],
    ['a missing role', '- include_role: {name: nowhere}', ['error role-not-found main.yml:1']],
    [
      'what is behind a templated include',
      '- include_tasks: "os-{{ family }}.yml"',
      ['warning unknown-option os-Debian.yml:1'],
    ],
    [
      'what is in an included role, whose handlers count',
      '- include_role: {name: other}\n- {ping: , notify: Other}',
      ['error unknown-module main.yml:1'],
    ],
    ['nothing in a file that includes itself', '- {include_tasks: main.yml, when: again}', []],
    [
      'a handler',
      '- {ping: , notify: [Reload, changed, Restart nginx, "{{ h }}", Relaod]}',
      ['error unknown-handler main.yml:1'],
    ],
    [
      'a keyword value and a connection',
      '- {ping: , become: perhaps}\n- {ping: , connection: pigeon}',
      ['error bad-keyword-value main.yml:1', 'error unknown-connection main.yml:2'],
    ],
    ...[
      '- {ping: {dta: 1}, when: x}',
      '- {ping: , when: [x, a b]}',
      '- {ping: , when: a b, loop: "{{ jobs }}"}',
      '- {ping: {dta: 1}, with_fileglob: ["*.conf"]}',
      '- {ping: {dta: 1}, failed_when: false}',
      '- {ping: {dta: 1}, ignore_errors: true}',
      '- {ping: , notify: Relaod, when: x}',
      '- {block: [ping: {dta: 1}], rescue: [ping: ]}',
      '- {block: [ping: ], rescue: [ping: {dta: 1}]}',
      '- {meta: end_host, when: x}\n- ping: {dta: 1}',
      '- debug: {msg: "{% if x %}{{ x | lowr }}{% endif %}"}',
      '- {debug: {var: a}, vars: {a: "{{ 1 + }}"}, when: x}',
      '- {include_role: {name: other}, when: x}',
    ].map((tasks) => [`only a warning for ${tasks}`, tasks, [expect.stringMatching(/^warning /)]]),
    ['a condition that is sure to be evaluated', '- {ping: , when: [a b, x]}', ['error template-syntax main.yml:1']],
    ['nothing in tasks that the tags leave out', '- {ping: {dta: 1}, tags: never}', []],
  ])('reports %s', async (_, tasks, expected) => {
    const cwd = scratch({ ...ROLE, 'roles/web/tasks/main.yml': tasks });
    const { problems } = await inspect({ cwd, env: { HOME: cwd } }, (inspector) => inspector.preflight(['site.yml']));
    const brief = ({ severity, code, span }) =>
      `${severity} ${code} ${span.file.path.split('/').at(-1)}:${locate(span).line}`;
    expect(problems.map(brief)).toEqual(expected);
  });

  test('reports across plays and playbooks at once, and exits 4', async () => {
    const cwd = scratch({
      'a.yml': '- {hosts: all, gather_fact: no, roles: [x], tasks: [pinng: ]}',
      'b.yml': '- a: b: c',
    });
    const { rc, stdout } = await cli(['fettle-playbook', '-i', 'h,', 'a.yml', 'b.yml', '--preflight'], { cwd });
    expect(rc).toBe(4);
    expect(stdout).toContain('Checked 1 task: 4 errors, 0 warnings.');
  });

  test('exits 0 without running a task or a lookup, and lists what it could not check', async () => {
    const site = `- hosts: all
  tasks:
    - command: touch ran
    - include_role: {name: "{{ lookup('pipe', 'touch ran') }}"}`;
    const cwd = scratch({ 'site.yml': site });
    const { rc, stdout } = await cli(['fettle-playbook', '-i', 'h,', '-c', 'local', 'site.yml', '--preflight'], {
      cwd,
    });
    expect([rc, existsSync(join(cwd, 'ran'))]).toEqual([0, false]);
    expect(stdout).toMatch(/not checked:\n {2}site.yml:4: include_role\n.*The project can run/s);
  });
});

describe('--explain', () => {
  const PROJECT = {
    hosts: '[web]\nweb[1:3]\n[web:vars]\nport=81\n',
    'group_vars/web.yml': `base: 9000\nport: 8000\nmade: "{{ lookup('password', 'made') }}"`,
    'host_vars/web2.yml': 'port: "{{ base + 2 }}"',
    'roles/web/defaults/main.yml': 'port: 80',
    'roles/web/vars/tls.yml': 'port: 443',
    'roles/web/tasks/main.yml': '- include_tasks: more.yml\n- {ping: , vars: {port: 1}}\n- include_vars: tls.yml',
    'roles/web/tasks/more.yml': '- set_fact: {port: 2}',
    'site.yml': '- {hosts: web, roles: [web]}',
  };
  const explain = (cwd, ...args) => cli(['fettle-playbook', '-i', 'hosts', 'site.yml', '--explain', ...args], { cwd });

  test('shows the winner, what it overrode, and what the run could do', async () => {
    const { stdout } = await explain(scratch(PROJECT), 'port');
    expect(
      stdout
        .replace(/ \(.*\)|(?<= ) +/g, '')
        .split('\n')
        .slice(2),
    ).toEqual([
      'web1, web3: port = 8000',
      ' from group_vars/web.yml:2: 8000',
      ' overrides hosts:4: 81',
      ' overrides roles/web/defaults/main.yml:1: 80',
      ' in some tasks roles/web/tasks/main.yml:2: 1',
      'web2: port = 9002',
      ' from host_vars/web2.yml:1: "{{ base + 2 }}"',
      ' overrides group_vars/web.yml:2: 8000',
      ' overrides hosts:4: 81',
      ' overrides roles/web/defaults/main.yml:1: 80',
      ' in some tasks roles/web/tasks/main.yml:2: 1',
      '',
      'As the play runs, this can override it:',
      ' roles/web/tasks/main.yml:3: include_vars sets it from tls.yml',
      ' roles/web/tasks/more.yml:1: set_fact sets it',
      '',
    ]);
  });

  test('knows that nothing overrides an extra var', async () => {
    const { stdout } = await explain(scratch(PROJECT), 'port', '-l', 'web1', '-e', 'port=5');
    expect(stdout).toMatch(/^web1: port = "5"\n +from +extra vars/m);
    expect(stdout).not.toMatch(/some tasks|As the play runs/);
  });

  test('runs no lookup', async () => {
    const cwd = scratch(PROJECT);
    expect((await explain(cwd, 'made')).stdout).toContain('it needs the password lookup');
    expect(existsSync(join(cwd, 'made'))).toBe(false);
  });

  test('hides what comes from a vault, in fettle-inventory too', async () => {
    const cwd = scratch({
      ...PROJECT,
      'host_vars/web1.yml': 'port: 4711\nkey: hunter22\nurl: "x:{{ key }}"',
      pw: 'sesame',
    });
    await cli(['fettle-vault', 'encrypt', '--vault-id', 'pw', 'host_vars/web1.yml'], { cwd });
    const ask = (...args) =>
      cli(['fettle-inventory', '-i', 'hosts', '--vault-id', 'pw', '--host', 'web1', '--explain', ...args], { cwd });
    const { stdout } = await ask('port');
    expect(stdout).toMatch(/from +host_vars\/web1.yml:1 .*from a vault/);
    expect(stdout).not.toContain('4711');
    expect((await ask('link', '-e', 'link={{url}}')).stdout).toContain('link = "x:********"');
    expect((await ask('port', '--show-secrets')).stdout).toContain('port = 4711');
  });
});
