import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { playOf, project } from './support.ts';

describe('tasks that build on each other', () => {
  const FIRST_RUN = `${playOf(
    '{ name: Install, shell: "mkdir {{ root }}/app && cd {{ root }}/app && echo stock | tee main other default" }',
    '{ name: Replace, copy: { content: "ours\\n", dest: "{{ root }}/app/main" }, notify: Restart }',
    '{ name: Edit, lineinfile: { path: "{{ root }}/app/other", line: added } }',
    '{ name: Remove, file: { path: "{{ root }}/app/default", state: absent } }',
  )}  handlers:\n    - { name: Restart, shell: "cat {{ root }}/app/main > {{ root }}/running" }\n`;

  test('a first run goes through: a program, its files, then a handler', async () => {
    const site = project({ 'site.yml': FIRST_RUN });
    const { exitCode, listed } = await site.plan();
    expect([exitCode, listed]).toEqual([
      0,
      ['Install: unknown', 'Replace: change', 'Edit: unknown', 'Remove: unknown', 'Restart: unknown'],
    ]);
    expect((await site.apply()).said).toBe('');
    const files = ['running', 'app/other', 'app/default'].map((name) => site.read(`web1/${name}`));
    expect(files).toEqual(['ours\n', 'stock\nadded\n', undefined]);
  });

  test('a file that appeared before the apply is not taken for one that a command brought', async () => {
    const site = project({ 'site.yml': playOf('command: "true"', 'copy: content=ours dest={{ root }}/f') });
    await site.plan();
    site.write('web1/f', 'mine');
    expect([(await site.apply()).refused, site.read('web1/f')]).toEqual([['web1: copy'], 'mine']);
  });

  const ONE_FILE = playOf(
    '{ lineinfile: { path: "{{ root }}/f", regexp: ^a=, line: a=2 } }',
    '{ name: Again, lineinfile: { path: "{{ root }}/f", regexp: "^{{ item }}=", line: "{{ item }}=3" }, loop: [a, b] }',
    '{ name: Whole, copy: { content: "z\\n", dest: "{{ root }}/f" } }',
    '{ name: Mode, file: { path: "{{ root }}/f", mode: "0600" } }',
  );

  test('several tasks edit one file', async () => {
    const site = project({ 'site.yml': ONE_FILE, 'web1/f': 'a=1\n' });
    expect((await site.plan()).text).toContain('An earlier task or item changes this too');
    expect([(await site.apply()).said, site.read('web1/f')]).toEqual(['', 'z\n']);
  });

  test('but a line that came in meanwhile is not lost to the last of them', async () => {
    const site = project({ 'site.yml': playOf(...ONE_FILE.match(/\{.*/g).toSpliced(1, 1)), 'web1/f': 'a=1\n' });
    await site.plan();
    site.write('web1/f', 'a=1\nmine\n');
    expect([(await site.apply()).refused, site.read('web1/f')]).toEqual([['web1: Whole'], 'a=2\nmine\n']);
  });

  test("a command's handler is planned, and a registered change decides a later task", async () => {
    const tasks = playOf(
      '{ command: "true", notify: Write }',
      '{ copy: "content=x dest={{ root }}/a", register: a }',
      '{ name: Then, shell: touch web1/b, when: a is changed }',
    );
    const site = project({
      'site.yml': `${tasks}  handlers:\n    - { name: Write, copy: "content=x dest={{ root }}/h" }\n`,
    });
    const { listed, text } = await site.plan();
    expect(listed).toEqual(['command: unknown', 'copy: change', 'Then: unknown', 'Write: unknown']);
    expect(text).toMatch(/\+x\n.*It runs only if a task that cannot be predicted notifies it/s);
    expect([(await site.apply()).said, site.read('web1/b'), site.read('web1/h')]).toEqual(['', '', 'x']);
  });
});

test('the time among the facts is that of the plan', async () => {
  const stamp = '{{ ansible_date_time.iso8601_micro }} {{ ansible_facts.date_time.epoch }}';
  const site = project({
    'site.yml': playOf('setup: gather_subset=min', `copy: { content: "${stamp}", dest: "{{ root }}/t" }`),
  });
  const { text, listed } = await site.plan();
  expect([listed, (await site.apply()).said]).toEqual([['copy: change'], '']);
  expect(text).toContain(`+${site.read('web1/t')}\n`);
});

test('roles, includes in loops, delegation, added hosts and batches go through', async () => {
  const site = project(
    {
      'site.yml': `- hosts: all
  gather_facts: false
  serial: 1
  tasks:
    - { include_role: { name: app }, loop: [a, b] }
    - { lineinfile: { path: "{{ playbook_dir }}/pool", line: "{{ inventory_hostname }}", create: true }, delegate_to: localhost }
    - add_host: { name: "{{ inventory_hostname }}-new", groups: new, ansible_connection: local, root: "{{ root }}" }
- hosts: new
  gather_facts: false
  strategy: free
  tasks:
    - { shell: "touch {{ root }}/async", async: 20, poll: 1 }
    - { command: "true", check_mode: false, changed_when: false }
    - { copy: "content=never dest={{ root }}/dry", check_mode: true }
`,
      'roles/app/tasks/main.yml': `- file: path={{ root }}/{{ item }} state=directory mode=0750
- copy: src=tree/ dest={{ root }}/{{ item }}/tree
- copy: content=x dest={{ root }}/{{ item }}/x backup=true
- blockinfile: path={{ root }}/{{ item }}/block block=text create=true
- file: src=x dest={{ root }}/{{ item }}/link state=link force=true
- file: path={{ root }}/.keep state=touch
- unarchive: src=pack.tar dest={{ root }}/{{ item }}`,
      'roles/app/files/tree/one': '1',
      'roles/app/files/tree/sub/two': '2',
    },
    { hosts: ['web1', 'web2'] },
  );
  execFileSync('tar', ['-cf', 'pack.tar', '-C', 'tree', 'one'], { cwd: join(site.cwd, 'roles/app/files') });
  expect((await site.plan()).exitCode).toBe(0);
  expect(await site.apply()).toMatchObject({ said: '', exitCode: 0 });
  expect(
    readdirSync(join(site.cwd, 'web2'), { recursive: true })
      .filter((name) => !name.startsWith('a/'))
      .sort(),
  ).toEqual('.keep a async b b/block b/link b/one b/tree b/tree/one b/tree/sub b/tree/sub/two b/x'.split(' '));
  expect(site.read('pool')).toBe('web1\nweb2\n');
});

test("a copied folder's files are listed, and each is compared", async () => {
  const files = { 'tree/a': 'new', 'tree/b': 'new', 'tree/c': 'new', 'web1/a': 'old', 'web1/b': 'new' };
  const site = project({ 'site.yml': playOf('copy: src=tree/ dest={{ root }}'), ...files });
  expect((await site.plan()).text).toMatch(/\nreplace a\ncreate c\n$/);
  for (const name of ['web1/a', 'web1/b', 'tree/c']) {
    site.write(name, 'odd');
    expect([(await site.apply()).refused, site.read('web1/c')]).toEqual([['web1: copy'], undefined]);
    site.write(name, files[name]);
  }
  site.write('web1/c', 'new');
  expect([(await site.apply()).said, site.read('web1/a')]).toEqual(['', 'new']);
});

test("a block's rounds and retries do what was planned, but a refusal is not retried", async () => {
  const count = '{ shell: "echo {{ item }} >> web1/log; [ $(grep -c {{ item }} web1/log) -gt 1 ]" }';
  const block = `{ block: [${count}, copy: "content=x dest={{ root }}/{{ item }}"], loop: [a, b], retries: 2, delay: 0 }`;
  const site = project({ 'site.yml': playOf(block) });
  expect((await site.plan()).exitCode).toBe(0);
  site.write('web1/b', 'mine');
  expect((await site.apply()).refused).toEqual(['web1: copy']);
  expect(['log', 'a', 'b'].map((name) => site.read(`web1/${name}`))).toEqual(['a\na\nb\nb\n', 'x', 'mine']);
});

test('a checkout moves only to the commit that was planned', async () => {
  const site = project({
    'site.yml': playOf('git: repo={{ playbook_dir }}/origin dest={{ root }}/src version=main'),
    'origin/f': '1',
  });
  const git = (line) =>
    execFileSync('sh', ['-ec', `git="git -c user.name=x -c user.email=x@x"; ${line}`], {
      cwd: join(site.cwd, 'origin'),
    });
  const commit = (text) => git(`printf ${text} >f; $git commit -qam ${text}`);
  git('$git init -qb main; $git add f; $git commit -qm 1');
  await site.plan();
  expect([(await site.apply()).said, site.read('web1/src/f')]).toEqual(['', '1']);
  commit('2');
  await site.plan();
  commit('3');
  expect([(await site.apply()).refused, site.read('web1/src/f')]).toEqual([['web1: git'], '1']);
  await site.plan();
  expect([(await site.apply()).said, site.read('web1/src/f')]).toEqual(['', '3']);
  expect((await site.plan()).listed).toEqual([]);
});

describe('dependent tasks', () => {
  const ASK = '{ name: Ask, command: echo yes, register: answer }';
  const RESULT = 'the result of "Ask" (site.yml:4)';
  const write = (text) => `name: Use, copy: { content: "${text}", dest: "{{ root }}/out" }`;
  const cases = [
    ['a condition', [ASK, `{ ${write('yes')}, when: answer.stdout == 'yes' }`], `dependent [${RESULT}]`],
    ['an argument', [ASK, `{ ${write('{{ answer.stdout }}')} }`], `change [${RESULT}]`],
    [
      'a fact',
      [ASK, 'set_fact: word={{ answer.stdout_lines[0] }}', `{ ${write('{{ word }}')} }`],
      `dependent [${RESULT}]`,
    ],
    [
      'a variable that may be included',
      [
        ASK,
        '{ include_vars: vars.yml, when: answer is changed }',
        '{ name: Use, template: "src=t.j2 dest={{ root }}/out" }',
      ],
      `dependent [${RESULT}]`,
    ],
    ['hostvars', [ASK, `{ ${write('{{ hostvars.web1.answer.stdout }}')} }`], `change [${RESULT}]`],
    ['an include', [ASK, '{ name: Use, include_tasks: more.yml, when: answer is changed }'], `dependent [${RESULT}]`],
    [
      'check mode',
      [`{ ${write('yes')}, when: not ansible_check_mode }`],
      'dependent [ansible_check_mode, which is true only in the plan]',
    ],
    [
      'a rescue',
      [`{ block: [command: "false"], rescue: [debug: , { ${write('yes')} }] }`],
      'dependent [a failure in its block]',
    ],
    [
      'a look at what is still to change',
      [
        'shell: touch web1/made',
        '{ name: Look, stat: path=web1/made, register: made }',
        `{ ${write('yes')}, when: made.stat.exists }`,
      ],
      'dependent [the result of "Look" (site.yml:5), which earlier changes may alter]',
    ],
  ];

  test.each(cases)('%s is listed, and runs only when it is allowed', async (_, tasks, finding) => {
    const site = project({
      'site.yml': playOf(...tasks),
      'vars.yml': 'word: "yes"',
      't.j2': '{{ word }}',
      'more.yml': '- copy: content=yes dest={{ root }}/out',
    });
    const { exitCode, listed } = await site.plan();
    expect([exitCode, listed.at(-1)]).toEqual([0, `Use: ${finding}`]);
    expect([(await site.apply()).refused.length, site.read('web1/out')]).toEqual([1, undefined]);
    expect([(await site.apply({ allowDependent: true })).exitCode, site.read('web1/out')]).toEqual([0, 'yes']);
  });

  test('a fault of the playbook is not taken for something that earlier tasks will mend', async () => {
    for (const task of ['template: src=t.j2 dest={{ root }}/out', 'file: path=x stat=absent']) {
      const site = project({ 'site.yml': playOf('command: "true"', task), 't.j2': '{{ missing }}' });
      expect((await site.plan()).listed.at(-1)).toMatch(/: failed$/);
    }
  });

  test('chance is listed', async () => {
    const site = project({ 'site.yml': playOf(`{ ${write('{{ 1000000000 | random }}')} }`) });
    expect((await site.plan()).listed).toEqual([expect.stringContaining('Use: change [the clock or chance')]);
  });

  test('allowing one task, by name or place, allows no other', async () => {
    const other = `{ name: Other, shell: "touch {{ root }}/other", when: answer is changed }`;
    const site = project({ 'site.yml': playOf(ASK, `{ ${write('{{ answer.stdout }}')} }`, other) });
    await site.plan();
    expect([(await site.apply({ allow: ['Use'] })).refused, site.read('web1/out')]).toEqual([['web1: Other'], 'yes']);
    expect([(await site.apply({ allow: ['site.yml:6'] })).exitCode, site.read('web1/other')]).toEqual([0, '']);
    await expect(site.apply({ allow: ['Othr'] })).rejects.toMatchObject({ code: 'unknown-task' });
  });

  test('allowing the dependent ones does not excuse drift', async () => {
    const site = project({ 'site.yml': playOf(ASK, `{ ${write('x')} }`), 'web1/out': 'x' });
    await site.plan();
    site.write('web1/out', 'mine');
    expect((await site.apply({ allowDependent: true })).refused).toEqual(['web1: Use']);
  });

  test('tasks that only read or print need no allowing', async () => {
    const tasks = [
      ASK,
      'stat: path={{ answer.stdout }}',
      `assert: { that: answer.stdout == 'yes' }`,
      'debug: var=answer',
    ];
    const site = project({ 'site.yml': playOf(...tasks) });
    expect([(await site.plan()).exitCode, (await site.apply()).exitCode]).toEqual([0, 0]);
  });

  test('a rescue that the plan comes to is planned', async () => {
    const site = project({ 'site.yml': playOf(`{ block: [command: "true", fail: ], rescue: [{ ${write('yes')} }] }`) });
    expect((await site.plan()).listed).toEqual(['command: unknown', 'fail: failed', 'Use: change']);
    expect([(await site.apply()).exitCode, site.read('web1/out')]).toEqual([0, 'yes']);
  });
});
