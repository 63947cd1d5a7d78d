import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FRAGILE, log, playOf, project } from './support.ts';

const named = (name) => `name: ${name}\n${log(name.toLowerCase())}`;
const SITE = playOf([
  named('One'),
  'include_tasks: more.yml',
  'name: Wrong\ncommand: test {{ inventory_hostname }} = b',
  named('Last'),
]);
const MORE = `- name: Two\n  ${log('two')}\n`;
const NEW_TASK = `- name: New\n      ${log('new')}\n    `;

async function failed(options = {}, first = {}) {
  const site = project({ 'site.yml': SITE, 'more.yml': MORE }, options);
  expect((await site.start(first)).exitCode).toBe(2);
  site.edit('site.yml', /test .*/, '"true"');
  return site;
}

describe('a mended playbook', () => {
  test('may have the failed task changed, a task put before it, later ones changed, and comments anywhere', async () => {
    const site = await failed();
    site.edit('site.yml', '- name: Wrong', `${NEW_TASK}- name: Right`);
    site.edit('site.yml', ':last', ':final');
    site.write('more.yml', `# A note\r\n${MORE.replace('Two', '"Two"').replaceAll('\n', '\r\n')}`);
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['a:new', 'a:final'], warnings: [] });
  });

  test('may have the failed task removed', async () => {
    const site = await failed({ hosts: 'a,b' });
    site.edit('site.yml', /- name: Wrong\n.*\n +/, '');
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['a:last'] });
  });

  test('is not run again on a host that had got past the failure, and that is said', async () => {
    const site = await failed({ hosts: 'a,b' });
    site.edit('site.yml', '- name: Wrong', `${NEW_TASK}- name: Wrong`);
    const { logged, warnings } = await site.resume();
    expect(logged).toEqual(['a:new', 'a:last']);
    expect(warnings).toEqual([expect.stringMatching(/is new.* on b,/), expect.stringMatching(/has changed.* on b,/)]);
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: [], warnings: [] });
  });

  test('is refused if tasks that ran have changed, and all of them are named', async () => {
    const site = await failed({ hosts: 'a,b' });
    site.edit('site.yml', ':last', ':final');
    site.edit('more.yml', ':two', ':second');
    const { error, logged } = await site.resume();
    expect([error.message.split(': ')[1], logged]).toEqual(['"Two" (more.yml), "Last" (site.yml)', []]);
    expect((await site.resume({ anyway: true })).logged).toEqual(['a:final']);
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: [] });
  });

  test.each([
    ['a new task among those that ran', '- include_tasks', `${NEW_TASK}- include_tasks`, '"New" (site.yml) is new'],
    [
      'a keyword that they inherit',
      'gather_facts',
      'environment: {A: 1}\n  gather_facts',
      '"One" (site.yml) has been changed',
    ],
    ['another order', /(- name: One\n.*\n +)(- include.*\n +)/, '$2$1', 'a ran "One" (site.yml) next'],
    ['a play in front', /^/, '- {name: Front, hosts: all}\n', 'has been moved or removed'],
  ])('is refused for %s', async (_, from, to, message) => {
    const site = await failed();
    site.edit('site.yml', from, to);
    const { error, logged } = await site.resume();
    expect([error.message, logged]).toEqual([expect.stringContaining(message), []]);
  });

  test('may have a mending that did not help taken out again', async () => {
    const site = project(playOf([named('One'), FRAGILE, named('Last')]), { hosts: 'a,b' });
    await site.start();
    site.edit(
      'site.yml',
      '- {name: Fragile,',
      `${NEW_TASK}- ${named('One').replace('\n', '\n      ')}\n    - {name: Fragile, timeout: 99,`,
    );
    expect(await site.resume()).toMatchObject({ exitCode: 2, logged: ['a:new', 'a:one'] });
    site.edit('site.yml', ' timeout: 99,', '');
    site.mend();
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['a:last'], recap: { b: { ok: 3 } } });
  });

  test('never takes the next task for one that was removed', async () => {
    const site = project(playOf([log('one'), log('two'), 'shell: test -e go && echo three >>log']));
    await site.start();
    site.write('go', '');
    site.edit('site.yml', /.*:two.*\n/, '');
    expect((await site.resume({ anyway: true })).logged).toEqual(['three']);
  });

  test('is refused if an import that ran is gone, though its file is still there', async () => {
    const site = project({ 'site.yml': playOf(['import_tasks: more.yml', FRAGILE]), 'more.yml': MORE });
    await site.start();
    site.edit('site.yml', /.*import_tasks.*\n/, '');
    expect((await site.resume({ anyway: true })).error.message).toContain('a ran "Two" (more.yml) next');
  });

  test('may gather the facts that it lacked', async () => {
    const site = project(playOf([named('One'), log('{{ ansible_system }}')]));
    await site.start();
    site.edit('site.yml', 'gather_facts: false', 'gather_subset: "!all"');
    expect((await site.resume()).logged).toEqual(['a:Linux']);
  });

  test('may name another file in an include that failed', async () => {
    const site = project({ 'site.yml': playOf([named('One'), 'include_tasks: mroe.yml']), 'more.yml': MORE });
    await site.start();
    site.edit('site.yml', 'mroe', 'more');
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['a:two'], recap: { a: { ok: 3, failed: 0 } } });
  });

  test('has its files of variables read again, also those of include_vars', async () => {
    const site = project({
      'site.yml': playOf(['include_vars: v.yml', 'command: "{{ program }}"']),
      'v.yml': 'program: "false"',
    });
    await site.start();
    site.write('v.yml', 'program: "true"');
    expect(await site.resume()).toMatchObject({ exitCode: 0, recap: { a: { ok: 2 } } });
  });

  test.each(['', 'ignore_errors: true'])('does not go on without variables whose file is gone: %j', async (more) => {
    const site = project(
      playOf([
        'name: Make\ncopy: {content: "word: hello", dest: v.yml}',
        `include_vars: v.yml\n${more}`,
        'file: {path: v.yml, state: absent}',
        FRAGILE,
        log('{{ word | default("none") }}'),
      ]),
    );
    await site.start();
    site.mend();
    expect((await site.resume()).error.diagnostic.hint).toContain('--resume-at');
    expect((await site.resume({ at: 'Make' })).logged).toEqual(['a:hello']);
  });

  test('may lie in another folder', async () => {
    const [site, moved] = [await failed(), project({})];
    cpSync(site.cwd, moved.cwd, { recursive: true });
    expect((await moved.resume()).logged).toEqual(['a:last']);
  });
});

describe('going back', () => {
  const block = `block:\n  - {name: Prepare, copy: {content: "{{ lot }}", dest: work}}\n  - ${FRAGILE}\n  - shell: cat work >>log\nrescue: [file: {path: work, state: absent}, fail: ]`;

  test('takes the hosts that failed to a task, with the variables that they had there', async () => {
    const site = project(playOf(['set_fact: {lot: "{{ 1000000 | random }}"}', log('{{ lot }}'), block], 'serial: 1'), {
      hosts: 'b,a',
    });
    const lot = (await site.start()).logged.at(-1).split(':')[1];
    site.mend();
    expect((await site.resume()).exitCode).toBe(2);
    expect(await site.resume({ at: 'Prepare' })).toMatchObject({
      exitCode: 0,
      logged: [lot],
      recap: { a: { rescued: 0 } },
    });
  });

  test('lets the tasks from there on be changed, and keeps their handlers due', async () => {
    const handlers = `handlers: [{name: Restart, shell: echo restart >>log}]`;
    const site = project(playOf([named('One'), 'copy: {content: x, dest: file}\nnotify: Restart', FRAGILE], handlers));
    await site.start();
    site.mend();
    site.edit('site.yml', ':one', ':first');
    expect((await site.resume({ at: 'Nothing' })).error.message).toContain('a task named "Nothing"');
    expect((await site.resume({ at: 'One' })).logged).toEqual(['a:first', 'restart']);
  });

  test.each([
    ['is now skipped', 'shell: touch made\nwhen: "\'made\' is not exists"', ''],
    ['now says that nothing changed', 'shell: mkdir made; echo $?\nregister: it\nchanged_when: it.stdout == "0"', ''],
    ['has been edited', 'copy: {content: x, dest: made}', ', force: true'],
  ])('keeps the handler of a task that %s', async (_, task, edit) => {
    const handlers = `handlers: [{name: Restart, shell: echo restart >>log}]`;
    const site = project(playOf([`name: Make\n${task}\nnotify: Restart`, FRAGILE], handlers));
    await site.start();
    site.edit('site.yml', 'dest: made', `dest: made${edit}`);
    for (const _again of [1, 2]) expect(await site.resume({ at: 'Make' })).toMatchObject({ exitCode: 2, logged: [] });
    site.mend();
    expect((await site.resume()).logged).toEqual(['restart']);
  });

  test("to a block's name gives it fresh attempts", async () => {
    const site = project(playOf([`name: Deploy\nretries: 1\ndelay: 0\nblock:\n  - ${log('try')}\n  - ${FRAGILE}`]));
    await site.start();
    expect((await site.resume()).logged).toEqual([]);
    expect((await site.resume({ at: 'Deploy' })).logged).toEqual(['a:try', 'a:try']);
  });
});

describe('the command line', () => {
  test('may add an extra variable, but not change or drop one', async () => {
    const site = await failed({}, { extraVars: ['version=1 colour=red'] });
    const { error } = await site.resume({ extraVars: ['version=2'] });
    expect(error.message).toMatch(/: version has another value, colour is missing$/);
    expect((await site.resume({ extraVars: [{ colour: 'red' }, 'version=1 more=1'] })).exitCode).toBe(0);
    expect((await site.resume({ anyway: true })).exitCode).toBe(0);
  });

  test.each([{ tags: ['x'] }, { skipTags: ['x'] }, { startAtTask: 'Last' }])(
    'may not choose other tasks: %j',
    async (options) => {
      const { error } = await (await failed()).resume({ ...options, anyway: true });
      expect(error.message).toContain('must be as in the first run');
    },
  );

  test('may not widen the limit', async () => {
    const site = await failed({ hosts: 'a,b' }, { limit: 'a' });
    expect((await site.resume({ anyway: true })).error.message).toContain('was limited to a');
    expect((await site.resume({ limit: '!b' })).logged).toEqual(['a:last']);
  });

  test('may narrow it, and the hosts that it leaves out can be resumed later', async () => {
    const site = project(playOf([FRAGILE, log('{{ ansible_play_hosts | join }}')]) + playOf([log('second')]), {
      hosts: 'a,b',
    });
    site.write('broken', 'a b');
    await site.start();
    site.mend();
    expect(await site.resume({ limit: '!a' })).toMatchObject({
      exitCode: 0,
      logged: ['b:b', 'b:second'],
      codes: ['resumable'],
    });
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['a:ab', 'a:second'] });
  });

  test("is refused if the inventory has changed a play's hosts", async () => {
    const site = await failed({ hosts: 'a,b' });
    const settings = { inventory: ['a,c'] };
    expect((await site.resume({ settings })).error.message).toContain('has gained c and has lost b');
    expect((await site.resume({ settings, anyway: true })).logged).toEqual(['c:one', 'c:two', 'a:last', 'c:last']);
  });

  test('is refused with another inventory whose hosts have the same names', async () => {
    const site = project({ 'site.yml': playOf([log('one'), FRAGILE]), staging: 'a', production: 'a', more: '[web]' });
    const from = (...inventory) => ({ settings: { inventory } });
    await site.start(from('staging'));
    expect((await site.resume(from('production'))).error.message).toContain('had its hosts from staging');
    expect((await site.resume(from('./staging', 'more'))).exitCode).toBe(2);
    expect((await site.resume({ ...from('production'), anyway: true })).exitCode).toBe(2);
  });
});
