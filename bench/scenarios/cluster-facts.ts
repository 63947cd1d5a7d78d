import { assertSame, recapOf } from '../harness.ts';

const HOSTS = 200;

const FILES = {
  hosts: `[web]\n${Array.from({ length: HOSTS }, (_, i) => `web${i} ansible_host=10.0.0.${i}\n`).join('')}`,
  'group_vars/all.yml': `
full_name: "{{ inventory_hostname }}.example.test"
base: {port: 80, tls: {enabled: true, ciphers: [a, b]}, workers: 4}
users: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}]
`,
  'site.yml': `
- hosts: web
  gather_facts: false
  tasks:
    - set_fact:
        place: "{{ groups.web.index(inventory_hostname) }}"
    - set_fact:
        names: "{{ names | default([]) + [item.name ~ place] }}"
      loop: "{{ users }}"
    - set_fact:
        conf: "{{ base | combine({'port': 8000 + place | int, 'tls': {'enabled': false}}, recursive=true) }}"
    - set_fact:
        peers: "{{ groups.web | map('extract', hostvars, 'ansible_host') | list }}"
        ports: "{{ groups.web | map('extract', hostvars, ['conf', 'port']) | list }}"
    - assert:
        that:
          - peers | length == groups.web | length
          - ports[place] == conf.port
        quiet: true
    - debug:
        msg: "{{ full_name }} {{ place }} {{ names | join(',') }}"
`,
};

/** A controller-only play in which each host works out its settings from those of all the others. */
export async function run(bench) {
  const cwd = bench.folder(FILES);
  const play = (tool) => bench.time(tool, 'playbook', ['-i', 'hosts', '-c', 'local', '-f', '20', 'site.yml'], { cwd });
  const [own, reference] = [await play(bench.fettle), await play(bench.reference)];
  if (reference) assertSame('The recap', recapOf(own), recapOf(reference));
  bench.report(`Controller-only play that reads \`hostvars\`, ${HOSTS} hosts`, own, { 'ansible-core': reference });
}
