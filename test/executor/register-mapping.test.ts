import { expect, test } from 'vitest';
import { runScript } from '../support/cases.ts';

const PLAY = `
- hosts: localhost
  gather_facts: false
  tasks:
    - command: echo 12.4
      register:
        major: release.split('.') | first | int
        release: _task.result.stdout
      changed_when: major > 12
      failed_when: _task.result.stdout == ''
    - command: echo {{ item }}
      loop: [a, b, c, d]
      when: _task.result.stdout | default('') != 'a' or item != 'b'
      loop_control: {break_when: _task.loop_result.results | length == 3}
      register: {last: _task.result.stdout, whole: _task.polymorphic_result}
    - command: echo never
      when: false
      register: {release: _task.result.stdout}
    - command: "true"
      register: {broken: _task.result.nothing, kept: _task.result.rc}
      ignore_errors: true
    - slurp: {src: site.yml, armor: false}
      register: {text: _task.result.content}
    - assert:
        that:
          - major == 12 and last == 'c' and kept == 0
          - whole.results | map(attribute='stdout', default='-') | join == 'a-c'
          - release is undefined and broken is undefined and _task is undefined
          - text == lookup('file', 'site.yml')`;

test('register takes a mapping, and conditions see _task', async () => {
  const { stdout, stderr } = await runScript({ files: { 'site.yml': PLAY }, script: 'ansible-playbook site.yml' });
  expect(stdout, stderr).toMatch(/ok=5 +changed=2 +unreachable=0 +failed=0 +skipped=1 +rescued=0 +ignored=1/);
});
