import { describe, expect, test } from 'vitest';
import { FRAGILE, log, playOf, project } from './support.ts';

const FILES = { token: 'tok-8f3a91c2\n', password: 'open sesame\n', other: 'another one\n' };
const HIDDEN = 'name: Log in\ncommand: cat token\nregister: login\nno_log: true';
const VAULT = { settings: { vaultPasswordFile: 'password' } };
const site = (tasks, options) => project({ ...FILES, 'site.yml': playOf(tasks) }, options);

describe('with a vault password', () => {
  test('the journal is encrypted, and gives back what no_log hid', async () => {
    const run = site([HIDDEN, FRAGILE, log('{{ login.stdout }}')], VAULT);
    expect((await run.failAndResume()).logged).toEqual(['a:tok-8f3a91c2']);
    const lines = run.read('journal').split('\n').slice(1);
    expect([...lines, ...lines.map((line) => Buffer.from(line, 'base64'))].join()).not.toMatch(
      /tok-8f3a91c2|Log in|sesame/,
    );
  });

  test('it opens with that password alone', async () => {
    const run = site([FRAGILE]);
    await run.start(VAULT);
    expect((await run.resume()).error.message).toContain('no vault password was given');
    expect((await run.resume({ settings: { vaultPasswordFile: 'other' } })).error.message).toContain(
      'password is wrong',
    );
    expect((await run.resume({ settings: { vaultIds: ['x@other', 'y@password'] } })).exitCode).toBe(2);
  });

  test('it needs every password of its run, so that one does not give away the vaults of another', async () => {
    const run = site([FRAGILE]);
    await run.start({ settings: { vaultIds: ['dev@password', 'prod@other'] } });
    expect((await run.resume(VAULT)).error.message).toContain('it needs 2 vault passwords, and has only 1');
    run.edit('journal', /"others":\[.*?\]/, '"others":[]');
    expect((await run.resume(VAULT)).error.code).toBe('journal-damaged');
    run.write('journal', '');
    await run.start({ settings: { vaultIds: ['dev@password', 'prod@other'] } });
    expect((await run.resume({ settings: { vaultIds: ['other', 'password', 'token'] } })).exitCode).toBe(2);
  });

  test('a secret that a finished task came across is still masked', async () => {
    const made = `set_fact: {made: "{{ lookup('password', '/dev/null') }}"}`;
    const { results } = await site([made, FRAGILE, 'command: echo {{ made | quote }}'], VAULT).failAndResume();
    expect(results.at(-1).result.get('stdout')).toBe('********');
  });
});

describe('without one', () => {
  test('neither a secret nor what no_log hid is written, wherever it was put', async () => {
    const run = site([
      HIDDEN,
      'set_fact: {copied: "Bearer {{ login.stdout }}", keyed: "{{ {login.stdout: 1} }}"}',
      'command: echo {{ item }}\nloop: [item-secret]\nno_log: true\nregister: looped',
      'add_host: {name: extra, ansible_password: host-secret}',
      'shell: echo pw={{ ansible_become_password }} | tee >(base64)\nargs: {executable: /bin/bash}\nregister: echoed',
      'set_stats: {data: {note: stats-secret}}\nno_log: true',
      FRAGILE,
    ]);
    expect(
      (await run.failAndResume({ extraVars: ['ansible_become_password=become-secret other=weak'] })).exitCode,
    ).toBe(0);
    expect(run.opened().join()).toContain('"echoed"');
    expect(run.opened().join()).not.toMatch(/tok-8f3a91c2|-secret|weak|YmVjb21lLXNlY3JldA|cHc9YmVjb21l/);
  });

  test.each([
    ['command: cat token', 'got.stdout'],
    ['slurp: {src: token}', 'got.content | b64decode | trim'],
  ])('what is taken as a password only later is not in clear, and stays masked: %s', async (task, value) => {
    const use = `add_host: {name: extra, ansible_password: "{{ ${value} }}"}`;
    const run = site([`${task}\nregister: got`, use, FRAGILE, `debug: {msg: "is {{ ${value} }}"}`]);
    const { results } = await run.failAndResume();
    expect(results.at(-1).result.get('msg')).toBe('is ********');
    const decoded = run
      .read('journal')
      .split('\n')
      .map((line) => Buffer.from(line, 'base64'));
    expect(run.read('journal') + decoded.join()).not.toMatch(/tok-8f3a91c2|dG9rLThmM2E5|Fragile/);
  });

  test('the journal opens only with the local key, which can be taken to another machine', async () => {
    const run = site([FRAGILE]);
    await run.start();
    const planKey = run.read('.ansible/fettle.key');
    run.write('.ansible/fettle.key', 'x'.repeat(32));
    expect((await run.resume({ anyway: true })).error.code).toBe('journal-key');
    expect((await run.resume({ settings: { planKey } })).exitCode).toBe(2);
  });

  test('a short password is left out too', async () => {
    const run = site(['command: echo pw={{ ansible_password }}\nregister: echoed', FRAGILE]);
    await run.start({ extraVars: ['ansible_password=qzx'] });
    expect(run.opened().join()).not.toContain('=qzx');
  });

  test('whether a hidden task changed is kept, and so are the other parts of a result', async () => {
    const echo = 'command: echo {{ ansible_password }}\nregister: echoed';
    const run = site([HIDDEN, echo, FRAGILE, log('{{ login is changed }}-{{ echoed.rc }}')]);
    expect((await run.failAndResume({ extraVars: ['ansible_password=hunter22'] })).logged).toEqual(['a:True-0']);
  });

  test('a resume that plainly needs one is refused by name before it begins, and going back gets it again', async () => {
    const run = site([HIDDEN, FRAGILE, log('before'), log('{{ login.stdout }}')]);
    await run.start();
    run.mend();
    const { error, logged } = await run.resume();
    expect([error.code, logged]).toEqual(['not-in-journal', []]);
    expect(error.diagnostic).toMatchObject({
      summary: expect.stringContaining('"login.stdout"'),
      hint: expect.stringContaining('--resume-at "Log in"'),
    });
    expect((await run.resume({ at: 'Log in' })).logged).toEqual(['a:before', 'a:tok-8f3a91c2']);
  });

  test.each([
    'copy: {dest: out, content: "{{ (login | default({})).stdout | default(1) }}"}\nignore_errors: true',
    'block: [{copy: {dest: out, content: x}, when: login.stdout is defined}]\nrescue: [debug: ]',
    'copy: {dest: out, content: x}\nloop: "{{ login.stdout_lines }}"',
    'copy: {dest: out, content: "{{ hostvars.a.login | to_json }}"}',
    'template: {src: out.j2, dest: out}\nfailed_when: false',
  ])('any other use ends the run when it is met: %j', async (task) => {
    const run = site([HIDDEN, FRAGILE, task, log('after')]);
    run.write('out.j2', '{{ login.stdout }}');
    await run.start();
    run.mend();
    const { error, logged } = await run.resume();
    expect([error?.code, logged, run.has('out')]).toEqual(['not-in-journal', [], false]);
  });

  test('a variable that is registered anew is not missed', async () => {
    const run = site([HIDDEN, FRAGILE, 'command: echo new\nregister: login', log('{{ login.stdout }}')]);
    expect((await run.failAndResume()).logged).toEqual(['a:new']);
  });
});
