import { expect, test } from 'vitest';
import { playOf, project } from './support.ts';

const pem = (body) => `-----BEGIN OPENSSH PRIVATE KEY-----\n${body}\n-----END OPENSSH PRIVATE KEY-----\n`;
const WORD = `{{ lookup('env', 'WORD') }}`;

test.each([
  ['a fact that no_log set', [`{ set_fact: { x: "${WORD}" }, no_log: true }`, 'command: echo shown {{ x }}']],
  [
    "a no_log command's output",
    [`{ command: "echo ${WORD}", register: x, no_log: true, check_mode: false }`, 'command: echo shown {{ x.stdout }}'],
  ],
  [
    'a file that no_log read',
    [
      '{ slurp: src=word, register: x, no_log: true }',
      `command: echo shown {{ x.content | b64decode | trim }} {{ lookup('env', 'WORD') | length }}`,
    ],
  ],
  ['a private key in a diff', [`copy: { content: ${JSON.stringify(`shown\n${pem(WORD)}`)}, dest: web1/key }`]],
  ['a private key in an argument', [`command: { cmd: echo shown, stdin: ${JSON.stringify(pem(WORD))} }`]],
  ['a password in a block', [`copy: { content: "password: |\\n  ${WORD}\\nshown: 1\\n", dest: web1/f }`]],
  ['a header', [`uri: { url: "file:///shown", headers: { Authorization: "Bearer ${WORD}" } }`]],
  ["a command's header", [`command: "echo -H 'Authorization: Basic ${WORD}' shown"`]],
])('%s is in neither the plan nor a refusal', async (_, tasks) => {
  const site = project({ 'site.yml': playOf(...tasks), word: 'unseen-word\n', 'web1/key': pem('unseen-old') });
  const { text } = await site.plan({ env: { WORD: 'unseen-first' } });
  const { said } = await site.apply({ env: { WORD: 'unseen-and-second' } });
  for (const output of [text, said]) expect(output).not.toContain('unseen');
  expect([text, said]).toEqual([expect.stringContaining('shown'), expect.stringContaining('nothing was done')]);
});

test('the no_log setting hides a task that is shown as it is written', async () => {
  const site = project({ 'site.yml': playOf('{ command: echo unseen, when: not ansible_check_mode }') });
  expect((await site.plan({ settings: { noLog: true } })).text).toBe('command: (hidden)\n');
});
