// The rules before 2.19. The fixtures hold what the Templar of ansible-core 2.17.6 gave, printed as `debug` prints it.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answerRows, FETTLE_BIN, parseRows, runScript } from '../support/cases.ts';

const OLD = 'FETTLE_ANSIBLE_VERSION=2.17.6';

test.for([
  ['before-2.19', OLD],
  ['before-2.19-native', `${OLD} ANSIBLE_JINJA2_NATIVE=1`],
])('the rows of %s', async ([name, variables]) => {
  const rows = parseRows(readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), 'utf8'));
  const answers = await answerRows(rows, FETTLE_BIN, variables);
  expect(rows.map(({ template, vars }, i) => ({ template, vars, ...answers[i] }))).toEqual(rows);
});

const PLAY = `
- hosts: localhost
  gather_facts: false
  vars: {secret: leaked, ports: [1, 2]}
  tasks:
    - command: cat output
      register: read
    - set_fact:
        parsed: "{{ read.stdout }}"
        json: "{{ ports | to_json }}"
        enabled: "yes"
    - assert:
        that:
          - parsed is mapping and parsed.a is search('secret') and parsed.a | length == 12
          - hostvars.localhost.parsed.a == parsed.a
          - enabled is true
          - copied is string
          - from_file.n == 2
      vars:
        copied: "{{ json }}"
        from_file: "{{ lookup('template', 'data.j2') }}"
    - copy: {content: "{{ item.text }}", dest: ./out, mode: "{{ item.mode }}"}
      loop:
        - {text: "{{ ports | to_nice_json(indent=0) }}", mode: "{{ missing | default(omit) }}"}
    - debug: {var: missing}`;

test('values pass through facts, loops and lookups by the old rules, and what a host printed is not rendered', async () => {
  const files = { 'site.yml': PLAY, output: '{"a": "{{ secret }}"}', 'data.j2': '{"n": {{ ports | length }}}\n' };
  const { stdout, stderr } = await runScript({ files, script: `${OLD} ansible-playbook site.yml && cat out` });
  expect(stdout, stderr).toMatch(/"missing": "VARIABLE IS NOT DEFINED!".*failed=0.*\n\[\n1,\n2\n\]$/s);
});
