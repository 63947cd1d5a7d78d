- name: Several instances from one role
  hosts: server
  become: true
  force_handlers: true
  vars:
    instances:
      sessions: {port: 6380, settings: {maxmemory: "{{ '32mb' if revised else '16mb' }}", save: []}}
      queue: {port: 6381, settings: {appendonly: true, rename-command: ['FLUSHALL ""', 'DEBUG ""']}}
  tasks:
    - name: Packages
      ansible.builtin.apt: {name: [redis-server, memcached], policy_rc_d: 101}
    - name: Instance {{ instance.key | default('') }}
      ansible.builtin.include_role:
        name: redis
        apply: {tags: redis}
      vars:
        redis_name: "{{ instance.key }}"
        redis_port: "{{ instance.value.port }}"
        redis_settings: "{{ instance.value.settings }}"
      loop: "{{ instances | dict2items }}"
      loop_control: {loop_var: instance, label: "{{ instance.key }}"}
    - name: Tune memcached
      ansible.builtin.replace: {path: /etc/memcached.conf, regexp: '^-m \d+', replace: "-m {{ 32 if revised else 16 }}", after: '# Start with a cap'}
      register: tuned
      failed_when: tuned.rc | default(0) not in [0, 257]
    - name: Run memcached
      ansible.builtin.service: {name: memcached, state: "{{ tuned is changed | ternary('restarted', 'started') }}"}
      when: tuned.rc == 0
    - name: Ask each instance
      ansible.builtin.command: redis-cli -p {{ item.value.port }} config get maxmemory
      loop: "{{ instances | dict2items }}"
      loop_control: {label: "{{ item.key }}"}
      register: answers
      changed_when: false
    - ansible.builtin.debug:
        msg: "{{ answers | community.general.json_query('results[].{name: item.key, bytes: stdout_lines[1], skipped: skipped}') }}"
