import { expect, test } from 'vitest';
import { scratch } from '../support/cli.ts';
import { inTerminal } from '../support/terminal.ts';
import { PLAY } from './support.ts';

/** Answers each prompt in turn. */
async function converse(site, exchanges, flags = []) {
  const run = inTerminal(['fettle-playbook', '-i', 'web1,', '-c', 'local', ...flags, 'site.yml'], {
    cwd: scratch({ 'site.yml': site }),
    env: { ANSIBLE_NOCOLOR: '1' },
  });
  for (const [prompt, answer] of exchanges) {
    await run.expect(prompt);
    if (answer !== undefined) run.type(`${answer}\r`);
  }
  return run.finished;
}

const PROMPT = '(debug)> ';

test('the debugger prints and changes arguments and variables, and redoes the task', async () => {
  const site = `${PLAY}  debugger: on_failed
  vars: {word: wrong}
  tasks:
    - {name: Check, assert: {that: word == 'right', success_msg: "{{ nope }}"}}
`;
  const { rc, output } = await converse(site, [
    [`[web1] TASK: Check ${PROMPT}`, "p task_vars['word']"],
    ["'wrong'"],
    [PROMPT, "task.args['success_msg'] = 'mended'"],
    [PROMPT, 'r'],
    ['Assertion failed'],
    [PROMPT, "p result._result['evaluated_to']"],
    ['False'],
    [PROMPT, "task_vars['word'] = 'right'"],
    [PROMPT, 'redo'],
    ['"msg": "mended"'],
  ]);
  expect(rc).toBe(0);
  expect(output).toMatch(/ok=1 +changed=0 +unreachable=0 +failed=0/);
});

test('in a repeated block, the debugger stops only at the steps that are shown', async () => {
  const site = `${PLAY}  tasks: [{debugger: always, until: true, block: [{name: Say, debug: null}]}]`;
  const { rc, output } = await converse(site, [[`TASK: Say ${PROMPT}`, 'c']]);
  expect([rc, output.split(PROMPT).length]).toEqual([0, 2]);
});

for (const [answer, code] of [
  ['c', 2],
  ['quit', 99],
]) {
  test(`under the debug strategy, "${answer}" after a failure exits with ${code}`, async () => {
    const { rc } = await converse(`${PLAY}  strategy: debug\n  tasks: [ping: , fail: ]\n`, [
      [`TASK: fail ${PROMPT}`, answer],
    ]);
    expect(rc).toBe(code);
  });
}

test('vars_prompt hides, confirms, hashes and falls back to a default', async () => {
  const site = `${PLAY}  vars_prompt:
    - {name: release, prompt: Release, default: r1, private: false}
    - {name: hashed, prompt: Password, confirm: true, encrypt: sha512_crypt, salt: pepper}
  tasks:
    - debug: msg="{{ release }} {{ hashed == 'open sesame' | password_hash('sha512', 'pepper') }}"
`.replace("'open sesame'", "('open ' ~ 'sesame')");
  const { rc, output } = await converse(site, [
    ['Release [r1]: ', ''],
    ['Password: ', 'open sesame'],
    ['confirm Password: ', 'typo'],
    [/differ[\s\S]*Password: /, 'open sesame'],
    ['confirm Password: ', 'open sesame'],
    ['"msg": "r1 True"'],
  ]);
  expect([rc, output.includes('open sesame')]).toEqual([0, false]);
});

test('pause registers what is typed', async () => {
  const site = `${PLAY}  tasks:\n    - {pause: {prompt: Colour}, register: r}\n    - debug: msg=<{{ r.user_input }}>\n`;
  expect((await converse(site, [['Colour:', 'teal'], ['<teal>']])).rc).toBe(0);
});

test.for([
  ['c', 0],
  ['a', 99],
])('after Ctrl-C in a timed pause, "%s" exits with %i', async ([answer, code]) => {
  const run = inTerminal(['fettle-playbook', '-i', 'web1,', '-c', 'local', 'site.yml'], {
    cwd: scratch({ 'site.yml': `${PLAY}  tasks: [pause: {minutes: 10}, {name: Next, ping: }]\n` }),
  });
  await run.expect('Ctrl-C offers');
  run.type('\x03');
  await run.expect('to abort it: ');
  run.type(`${answer}\r`);
  const { rc, output } = await run.finished;
  expect([rc, output.includes('Next')]).toEqual([code, code === 0]);
});

test('--step skips, runs and continues', async () => {
  const site = `${PLAY}  tasks: [${['one', 'two', 'three', 'four'].map((name) => `{name: ${name}, ping: }`)}]\n`;
  const { output } = await converse(
    site,
    [
      ['TASK: one', 'n'],
      ['TASK: two', 'y'],
      ['TASK: three', 'c'],
    ],
    ['--step'],
  );
  expect(output.match(/TASK \[\w+\]/g)).toEqual(['TASK [two]', 'TASK [three]', 'TASK [four]']);
});
