import { assertSame, recapOf } from '../harness.ts';

const FILES = {
  'group_vars/all.yml': `
tiers: {0: edge, 1: app, 2: data}
limits: {cpu: 2, memory: 512}
services:
  - {name: proxy, port: 443, tiers: [edge]}
  - {name: api, port: 8080, tiers: [edge, app]}
  - {name: store, port: 5432, tiers: [data]}
`,
  'site.yml': `
- hosts: all
  gather_facts: false
  vars:
    label: "{{ inventory_hostname }}.{{ tier }}.example.test"
  tasks:
    - set_fact:
        tier: "{{ tiers[number % 3] }}"
        peer: "node{{ (number + 1) % (groups.all | length) }}"
    - set_fact:
        own_limits: "{{ limits | combine({'memory': limits.memory * 4}) }}"
      when: tier == 'data'
    - set_fact:
        ports: "{{ ports | default([]) + [item.port] }}"
      loop: "{{ services }}"
      loop_control: {label: "{{ item.name }}"}
      when: tier in item.tiers
    - include_tasks: {file: "{{ 'front' if tier == 'edge' else 'back' }}.yml"}
    - set_fact:
        peer_tier: "{{ hostvars[peer].tier }}"
    - assert:
        that: [peer_tier in tiers.values(), ports | length > 0]
        quiet: true
    - block:
        - fail: {msg: drained}
          when: number % 50 == 0
      rescue:
        - set_fact: {drained: true}
    - debug:
        msg: "{{ label }} -> {{ peer }} ({{ peer_tier }}): {{ ports | join(',') }}"
`,
  'front.yml': `
- set_fact: {upstreams: "{{ services | selectattr('tiers', 'contains', 'app') | map(attribute='name') | list }}"}
- debug: {var: upstreams}
`,
  'back.yml': `
- set_fact: {data_dir: "/srv/{{ label | regex_replace('[.].*', '') }}"}
- debug: {msg: "{{ data_dir }}"}
  when: own_limits is defined
`,
};

const inventory = (size) => Array.from({ length: size }, (_, i) => `node${i} number=${i}\n`).join('');

export async function run(bench) {
  const sizes = [200, 2000, 10_000];
  const cwd = bench.folder({
    ...FILES,
    ...Object.fromEntries(sizes.map((size) => [`hosts-${size}`, inventory(size)])),
  });
  const play = (tool, size) =>
    bench.time(tool, 'playbook', ['-i', `hosts-${size}`, '-c', 'local', '-f', '20', 'site.yml'], { cwd });
  for (const size of sizes) {
    const [own, reference] = [await play(bench.fettle, size), size === 200 && (await play(bench.reference, size))];
    if (reference) assertSame('The recap', recapOf(own), recapOf(reference));
    bench.report(`Controller-only play, ${size.toLocaleString('en')} hosts`, own, { 'ansible-core': reference });
  }

  const ping = (tool) => bench.time(tool, '', ['localhost', '-m', 'ping'], { cwd });
  const others = {
    'ansible-core': await ping(bench.reference),
    'an empty Node program': await bench.median([process.execPath, '-e', '']),
  };
  bench.report('`localhost -m ping`', await ping(bench.fettle), others);
}
