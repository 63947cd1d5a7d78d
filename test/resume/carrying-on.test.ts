import { describe, expect, test } from 'vitest';
import { FRAGILE, log, playOf, project } from './support.ts';

const HANDLER = `handlers: [{name: Restart, shell: 'echo {{ inventory_hostname }}:restart >>log'}]`;

describe('what a resumed host has', () => {
  test('its variables, facts, groups, added hosts, statistics and notified handlers', async () => {
    const site = project(
      playOf(
        [
          'setup: {gather_subset: "!all"}',
          'shell: echo $$\nregister: pid\nnotify: Restart',
          'set_fact: {lot: "{{ 1000000 | random }}"}',
          log('{{ pid.stdout }}-{{ lot }}-{{ ansible_date_time.iso8601_micro }}'),
          'add_host: {name: extra, groups: late, colour: red}',
          'group_by: {key: late}',
          'set_stats: {data: {count: 2}}',
          FRAGILE,
          log('{{ pid.stdout }}-{{ lot }}-{{ ansible_date_time.iso8601_micro }}'),
        ],
        HANDLER,
      ) + playOf([log('{{ colour | default("none") }}')]).replace('all', 'late'),
    );
    const { first, logged, recap, stats, exitCode } = await site.failAndResume();
    expect(logged).toEqual([first.logged[0], 'a:restart', 'extra:red', 'a:none']);
    expect([exitCode, recap.a.ok, recap.a.failed, stats.custom.get('_run').get('count')]).toEqual([0, 11, 0, 2]);
  });

  test('only new work is shown', async () => {
    const files = {
      'site.yml': playOf(['include_tasks: more.yml']),
      'more.yml': `- meta: noop\n- debug:\n- ${FRAGILE}`,
    };
    const { events } = await project(files).failAndResume();
    const shown = events.filter(({ task }) => task).map(({ type, task }) => `${type} ${task.name}`);
    expect(shown).toEqual(['task-start Fragile', 'host-start Fragile', 'result Fragile']);
  });

  test("another host's finished handlers are not announced again", async () => {
    const site = project(playOf([`${log('one')}\nnotify: Restart`, FRAGILE], HANDLER), { hosts: 'a,b' });
    const { events } = await site.failAndResume();
    expect(events.filter(({ type }) => type === 'notify').map(({ host }) => host)).toEqual(['a']);
  });

  test("a host's text, which never becomes a template", async () => {
    const tasks = [
      'command: cat text\nregister: got',
      'set_fact: {copy: "{{ got.stdout }}", data: "{{ got.stdout | from_json }}"}',
      'add_host: {name: extra, said: "{{ copy }}"}',
      `loop: ["{{ copy }}"]\nblock:\n  - ${FRAGILE}\n  - debug: {msg: "{{ [got.stdout, item, hostvars.extra.said, data.template] }}"}`,
    ];
    const text = '{"template": "{{ 6 * 7 }}"}';
    const { results } = await project({ 'site.yml': playOf(tasks), text }).failAndResume();
    expect(results.at(-1).result.get('msg')).toEqual([text, text, text, '{{ 6 * 7 }}']);
  });

  test('its batch, in an order that was drawn by lot', async () => {
    const tasks = [log('{{ ansible_play_batch | join }}'), FRAGILE, log('{{ ansible_play_batch | join }}')];
    const site = project(playOf(tasks, 'order: shuffle\n  serial: 2\n  any_errors_fatal: true'), {
      hosts: 'a,b,c,d,e,f',
    });
    const { first, logged } = await site.failAndResume();
    const all = [...first.logged, ...logged];
    expect([all.length, new Set(all).size]).toEqual([12, 6]);
  });

  test('the facts that it gathered, though a cache would now spare it that', async () => {
    const settings = { gathering: 'smart', factCaching: 'jsonfile', factCachingConnection: 'cache' };
    const site = project(playOf([log('before'), FRAGILE]).replace('gather_facts: false', 'gather_subset: "!all"'), {
      settings,
    });
    const { logged, recap } = await site.failAndResume();
    expect([logged, recap.a.ok]).toEqual([[], 3]);
  });

  test("other hosts' variables under the free strategy, however far back it is", async () => {
    const late = Array.from({ length: 20 }, (_, n) => `set_fact: {n: ${n}}\nwhen: inventory_hostname == "b"`);
    const tasks = [FRAGILE.replace("broken'", "broken && echo {{ hostvars.b.n | default(0) }} >>log'"), ...late];
    const { logged } = await project(playOf(tasks, 'strategy: free'), { hosts: 'a,b' }).failAndResume();
    expect(logged).toEqual(['19']);
  });

  test('the job of an async task', async () => {
    const poll =
      'async_status: {jid: "{{ job.ansible_job_id }}"}\nregister: done\nuntil: done.finished\nretries: 600\ndelay: 0.1';
    const site = project(
      playOf([
        'shell: echo $$ | tee -a jobs\nasync: 60\npoll: 0\nregister: job',
        FRAGILE,
        poll,
        log('{{ done.stdout }}'),
      ]),
    );
    expect((await site.failAndResume()).logged).toEqual([`a:${site.read('jobs').trim()}`]);
  });

  test('what was typed at a prompt or a pause, though a private answer is asked for again', async () => {
    const prompts = 'vars_prompt: [{name: colour, private: false}, {name: pin}]';
    const site = project(
      playOf(
        ['pause: {prompt: Sure}\nregister: sure', FRAGILE, log('{{ colour }}-{{ pin }}-{{ sure.user_input }}')],
        prompts,
      ),
    );
    const asked = [];
    const terminal = { interactive: true, ask: async (question) => `answer${asked.push(question)}` };
    expect((await site.failAndResume({ terminal })).logged).toEqual(['a:answer1-answer4-answer3']);
    expect(site.opened().join()).not.toMatch(/answer[24]/);
    expect((await site.resume()).error.diagnostic.hint).toBe('pass -e pin=VALUE');
  });
});

describe('failures', () => {
  test('one that was ignored, rescued or cleared is finished work', async () => {
    const failing = (word) => `shell: "echo ${word} >>log; false"`;
    const cleared = `block: [{${failing('cleared')}}]\nalways: [meta: clear_host_errors]`;
    const rescued = `block: [{${failing('rescued')}}]\nrescue: [set_fact: {rc: "{{ ansible_failed_result.rc }}"}]`;
    const site = project(
      playOf([`${failing('ignored')}\nignore_errors: true`, rescued, cleared, FRAGILE, log('{{ rc }}')]),
    );
    const { logged, recap } = await site.failAndResume();
    expect(logged).toEqual(['a:1']);
    expect(recap.a).toMatchObject({ ignored: 1, rescued: 1, failed: 1 });
  });

  test('`always` and forced handlers run again after the work that they follow, and count once', async () => {
    const block = `block:\n  - ${FRAGILE}\n  - ${log('rest')}\nalways:\n  - name: Tidy\n    ${log('tidy')}`;
    const site = project(playOf([`${log('first')}\nnotify: Restart`, block], `force_handlers: true\n  ${HANDLER}`));
    const { first, logged, recap, warnings } = await site.failAndResume();
    expect(first.logged).toEqual(['a:first', 'a:tidy', 'a:restart']);
    expect(logged).toEqual(['a:rest', 'a:tidy', 'a:restart']);
    expect(recap.a).toMatchObject({ ok: 5, failed: 0 });
    expect(warnings).toEqual([expect.stringMatching(/after the failure on a.*"Tidy", "Restart"/)]);
  });

  test('a change that `always` made after the failure still notifies its handler', async () => {
    const site = project(
      playOf([`block: [${FRAGILE}]\nalways: [{copy: {content: x, dest: file}, notify: Restart}]`], HANDLER),
    );
    expect((await site.failAndResume()).logged).toEqual(['a:restart']);
  });

  test('a handler that failed runs again, and those before it do not', async () => {
    const handlers = `${HANDLER.slice(0, -1)}, ${FRAGILE}]`;
    const { first, logged, recap } = await project(
      playOf([`${log('task')}\nnotify: [Restart, Fragile]`], handlers),
    ).failAndResume();
    expect([first.logged, logged, recap.a.ok]).toEqual([['a:task', 'a:restart'], [], 3]);
  });

  test('a host that was unreachable catches up', async () => {
    const site = project(
      {
        'site.yml': playOf([log('one')]),
        'host_vars/a.yml': 'ansible_connection: ssh\nansible_host: 127.0.0.1\nansible_ssh_executable: /bin/false',
      },
      { hosts: 'a,b' },
    );
    expect((await site.start()).exitCode).toBe(4);
    site.write('host_vars/a.yml', '');
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['a:one'], recap: { a: { unreachable: 0 } } });
  });

  test.each(['any_errors_fatal: true', 'max_fail_percentage: 0'])(
    'hosts that %s stopped carry on too',
    async (keyword) => {
      const site = project(playOf([log('one'), FRAGILE, log('two')], keyword), { hosts: 'a,b' });
      expect((await site.failAndResume()).logged).toEqual(['a:two', 'b:two']);
    },
  );

  test('a new fatal failure does not send hosts that are ahead through `always` again', async () => {
    const block = `block: [{name: Second, command: 'test -e fine -o {{ inventory_hostname }} = b'}, debug: ]\nany_errors_fatal: true\nalways:\n  - ${log('tidy')}`;
    const site = project(playOf([FRAGILE, block, log('end')]), { hosts: 'a,b' });
    expect(await site.failAndResume()).toMatchObject({ exitCode: 2, logged: ['a:tidy'] });
    site.write('fine', '');
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['a:tidy', 'a:end'] });
  });

  test('a run can be resumed again and again, and in the end has nothing to do', async () => {
    const site = project(playOf([log('one'), FRAGILE, log('two')]));
    await site.start();
    expect(await site.resume()).toMatchObject({ exitCode: 2, logged: [], recap: { a: { ok: 1, failed: 1 } } });
    site.mend();
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['a:two'] });
    const last = await site.resume();
    expect(last).toMatchObject({ exitCode: 0, logged: [], recap: { a: { ok: 3, failed: 0 } } });
    expect(last.codes).toEqual(['nothing-to-resume']);
  });
});

describe('run_once', () => {
  test('what another host ran for a failed one is not run again, and its result is shared', async () => {
    const once = `shell: echo once >>log; echo {{ inventory_hostname }}\nrun_once: true\nregister: by`;
    const site = project(playOf([FRAGILE, once, log('{{ by.stdout }}')]), { hosts: 'a,b' });
    expect((await site.failAndResume()).logged).toEqual(['a:b']);
    expect((await site.resume()).logged).toEqual([]);
  });

  test('nor when the resume is limited to the failed host', async () => {
    const site = project(playOf([FRAGILE, `${log('once')}\nrun_once: true`, log('end')]), { hosts: 'a,b' });
    await site.start();
    site.mend();
    expect(await site.resume({ limit: 'a' })).toMatchObject({ exitCode: 0, logged: ['a:end'], codes: [] });
  });

  test('what the other host skipped is decided again by the first', async () => {
    const site = project(playOf([FRAGILE, `${log('once')}\nrun_once: true\nwhen: inventory_hostname == "a"`]), {
      hosts: 'a,b',
    });
    expect(await site.failAndResume()).toMatchObject({ logged: ['a:once'], recap: { b: { skipped: 0 } } });
    expect(await site.resume()).toMatchObject({ logged: [], recap: { a: { ok: 2 }, b: { skipped: 0 } } });
  });

  test('a play ends where another host ended it', async () => {
    const site = project(playOf([FRAGILE, 'meta: end_play\nwhen: inventory_hostname == "b"', log('after')]), {
      hosts: 'a,b',
    });
    expect(await site.failAndResume()).toMatchObject({ exitCode: 0, logged: [] });
  });
});

describe('a loop', () => {
  const loop = (items) =>
    `shell: 'test {{ item }} != bad && ! grep -qx {{ item }} broken && echo {{ item }} | tee -a log'\nloop: ${items}\nregister: all`;
  const after = log("{{ all.results | map(attribute='stdout') | join }}");

  test('runs only the item that failed, and registers all', async () => {
    const site = project(playOf([loop('[x, a, y, x]'), after]));
    const { first, logged } = await site.failAndResume();
    expect([first.logged, logged]).toEqual([
      ['x', 'y', 'x'],
      ['a', 'a:xayx'],
    ]);
  });

  test('may have its list mended', async () => {
    const site = project(playOf([loop('[x, bad, y]'), after]));
    await site.start();
    site.edit('site.yml', 'x, bad, y', 'x, p, q, y');
    expect((await site.resume()).logged).toEqual(['p', 'q', 'a:xpqy']);
  });

  test('does not let an item that changed nothing undo a later one', async () => {
    const line =
      'lineinfile: {path: "{{ item.0 }}", regexp: ^n=, line: "n={{ item.1 }}"}\nloop: [[file, 1], [file, 2], [other, 3]]\nnotify: Restart';
    const site = project({ 'site.yml': playOf([line], HANDLER), file: 'n=1\n' });
    await site.start();
    site.write('other', 'n=3\n');
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['a:restart'] });
    expect(site.read('file')).toBe('n=2\n');
  });
});

describe('a repeated block', () => {
  test('carries on in its round', async () => {
    const block = `loop: [x, a, y]\nblock:\n  - ${log('{{ item }}')}\n  - shell: '! grep -qx {{ item }} broken'`;
    const { first, logged } = await project(playOf([block])).failAndResume();
    expect([first.logged, logged]).toEqual([['a:x', 'a:a'], ['a:y']]);
  });

  const polling = (more = '') =>
    `until: seen.stdout == ""\nretries: 1\ndelay: 0\n${more}block:\n  - {name: Look, shell: 'echo "{{ item | default(0) }}" >>log; grep -x {{ item | default("a") }} broken; true', register: seen}`;

  test('gets all of its attempts again if its `until` was never true', async () => {
    const site = project(playOf([log('one'), polling()]));
    expect((await site.start()).logged).toEqual(['a:one', '0', '0']);
    expect(await site.resume()).toMatchObject({ exitCode: 2, logged: ['0', '0'] });
    site.edit('site.yml', 'retries: 1', 'retries: 2');
    expect(await site.resume()).toMatchObject({ exitCode: 2, logged: ['0', '0', '0'], warnings: [] });
    site.mend();
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['0'], recap: { a: { ok: 2, failed: 0 } } });
  });

  test.each(['strategy: linear', 'strategy: free', 'any_errors_fatal: true'])(
    'while a host whose `until` was true does not repeat it: %s',
    async (keyword) => {
      const block = `until: seen.rc == 1\nretries: 1\ndelay: 0\nblock:\n  - ${log('try')}\n  - {command: 'grep -qw {{ inventory_hostname }} broken', register: seen, failed_when: false}`;
      const site = project(playOf([block, log('end')], keyword), { hosts: 'a,b' });
      const { first, logged, recap } = await site.failAndResume();
      expect([...first.logged, ...logged].sort()).toEqual(['a:end', 'a:try', 'a:try', 'a:try', 'b:end', 'b:try']);
      expect(recap.a).toEqual(recap.b);
    },
  );

  test('only for the item whose `until` was never true, also when the user goes back to a task in it', async () => {
    const site = project(playOf([polling('loop: [x, a, y]\n')]));
    expect((await site.start()).logged).toEqual(['x', 'a', 'a']);
    expect((await site.resume({ at: 'Look' })).logged).toEqual(['a', 'a']);
    site.mend();
    expect(await site.resume()).toMatchObject({ exitCode: 0, logged: ['a', 'y'] });
  });
});

describe('a command that was under way', () => {
  const slow =
    'echo {{ item | default("ran") }} >>log; [ -e started ] || [ {{ item | default(2) }} != 2 ] || { touch started; sleep 60; }';
  const stopped = async (more = '', last = log('end')) => {
    const site = project(
      playOf([log('one'), `name: Migrate\nshell: '${slow}'\nnotify: Restart\nregister: out\n${more}`, last], HANDLER),
    );
    expect((await site.interrupted()).exitCode).toBe(99);
    return site;
  };

  test.each(['', 'async: 2\npoll: 1'])('is named, and runs again only if the user says so: %j', async (more) => {
    const site = await stopped(more);
    const before = site.read('journal');
    const { error, logged } = await site.resume();
    expect([error.code, logged, site.read('journal')]).toEqual(['resume-interrupted', [], before]);
    expect(error.message).toContain('"Migrate" (site.yml) on a');
    expect((await site.resume({ interrupted: 'rerun' })).logged).toEqual(['ran', 'a:end', 'a:restart']);
  });

  test('can be taken as done, but its output is not made up', async () => {
    expect((await (await stopped()).resume({ interrupted: 'skip' })).logged).toEqual(['a:end', 'a:restart']);
    const { error } = await (await stopped('', log('{{ out.stdout | default(1) }}'))).resume({ interrupted: 'skip' });
    expect(error.message).toMatch(/"out.stdout".*was interrupted/);
  });

  test('is named with its item', async () => {
    const site = await stopped('loop: [1, 2, 3]');
    expect((await site.resume()).error.message).toContain('on a (item 2)');
    expect((await site.resume({ interrupted: 'skip' })).logged).toEqual(['3', 'a:end', 'a:restart']);
  });

  test('is not named for hosts that were waiting for their turn', async () => {
    const site = project(playOf([`name: Migrate\nshell: touch started; sleep 60`]), { hosts: 'a,b,c,d,e,f,g' });
    await site.interrupted({ settings: { forks: undefined } });
    expect((await site.resume()).error.message.split(' on ').at(-1).split(', ')).toHaveLength(5);
  });

  test("is named if it is a user's own module, which may do anything", async () => {
    const module = '#!/bin/sh\n# WANT_JSON\ntouch started; sleep 60';
    const site = project({ 'site.yml': playOf(['own:']), 'library/own': module });
    await site.interrupted();
    expect((await site.resume()).error.message).toMatch(/"own" \(site.yml\) on a$/);
  });

  test('a wait is simply begun again', async () => {
    const site = project(playOf(['wait_for: {path: "{{ playbook_dir }}/go"}']));
    const controller = new AbortController();
    const onEvent = ({ type }) => type === 'host-start' && setTimeout(() => controller.abort(), 100);
    expect((await site.start({ signal: controller.signal, onEvent })).exitCode).toBe(99);
    site.write('go', '');
    expect(await site.resume()).toMatchObject({ exitCode: 0, recap: { a: { changed: 0 } } });
  });

  test('a file that was written just before the end is checked without asking, and still notifies', async () => {
    const site = project(playOf(['copy: {content: x, dest: file}\nnotify: Restart'], HANDLER));
    await site.start();
    const kept = site.opened().findIndex((line) => line.includes('"begin"')) + 2;
    site.write('journal', `${site.read('journal').split('\n').slice(0, kept).join('\n')}\n`);
    expect(await site.resume()).toMatchObject({ logged: ['a:restart'], recap: { a: { ok: 2, changed: 2 } } });
  });
});
