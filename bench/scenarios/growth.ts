const loopPlay = (value) => `
- hosts: localhost
  gather_facts: false
  tasks:
    - set_fact: {built: "{{ ${value} }}"}
      loop: "{{ range(10000) | list }}"
    - assert: {that: built | length == 10000}
`;

const HOSTS = 2000;

/** With `throttle`, each host's result arrives before the next host renders, as those of real hosts mostly do. */
const FILES = {
  hosts: Array.from({ length: HOSTS }, (_, i) => `node${i} address=10.0.${i >> 8}.${i & 255}\n`).join(''),
  'group_vars/all.yml': 'full_name: "{{ inventory_hostname }}.example.test"\n',
  'hosts.j2': `# For {{ inventory_hostname }}
{% for host in groups.all %}
{{ hostvars[host].address }} {{ hostvars[host].full_name }}
{% endfor %}
`,
  'hostvars.yml': `
- hosts: all
  gather_facts: false
  tasks:
    - set_fact: {size: "{{ lookup('template', 'hosts.j2') | length }}"}
      throttle: 1
`,
  'list.yml': loopPlay("built | default([]) + [{'name': 'user' ~ item, 'id': item}]"),
  'dict.yml': loopPlay("built | default({}) | combine({'user' ~ item: item})"),
};

/** Work that grows with the square of its input. Ansible would take many minutes over each. */
export async function run(bench) {
  const cwd = bench.folder(FILES);
  const play = (name) => bench.time(bench.fettle, 'playbook', ['-i', 'hosts', '-c', 'local', name], { cwd });
  bench.report('A template that loops over `hostvars`, on each of 2,000 hosts', await play('hostvars.yml'), {});
  bench.report('A list of dicts built in a `set_fact` loop of 10,000', await play('list.yml'), {});
  bench.report('A dict built with `combine` in a `set_fact` loop of 10,000', await play('dict.yml'), {});
}
