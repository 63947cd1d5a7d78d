// The rules before 2.19. The fixtures hold what the Templar of ansible-core 2.17.6 gave, printed as `debug` prints it.
// Those in fixtures/2.17 are its answers to the conformance rows and cases, where they are not those of 2.20.3.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answerRows, FETTLE_BIN, normalise, parseCase, parseRows, runScript } from '../support/cases.ts';

const OLD = 'FETTLE_ANSIBLE_VERSION=2.17.6';
const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');

test.for([
  ['2.17/rows', OLD],
  ['before-2.19', OLD],
  ['before-2.19-native', `${OLD} ANSIBLE_JINJA2_NATIVE=1`],
])('the rows of %s', async ([name, variables]) => {
  const rows = parseRows(read(`fixtures/${name}.jsonl`));
  const answers = await answerRows(rows, FETTLE_BIN, variables);
  expect(rows.map(({ template, vars }, i) => ({ template, vars, ...answers[i] }))).toEqual(rows);
});

const recorded = readdirSync(new URL('fixtures/2.17', import.meta.url), { recursive: true });

test.concurrent.for(recorded.filter((name) => name.endsWith('.expected')))('the case %s', async (name, { expect }) => {
  const { script, files } = parseCase(read(`../conformance/${name.replace(/expected$/, 'case')}`));
  const { stdout, stderr } = await runScript({ script: `export ${OLD}\n${script}`, files });
  expect(normalise(stdout), stderr).toBe(read(`fixtures/2.17/${name}`));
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
