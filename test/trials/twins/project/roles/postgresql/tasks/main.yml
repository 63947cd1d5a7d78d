- name: Load the variables of this system
  ansible.builtin.include_vars: "{{ item }}"
  with_first_found:
    - files:
        - "{{ ansible_facts.distribution }}-{{ ansible_facts.distribution_major_version }}.yml"
        - "{{ ansible_facts.os_family }}.yml"

- name: Generate locales
  community.general.locale_gen:
    name: "{{ item }}"
  loop: "{{ postgresql_locales }}"
  when: revised | bool or not ansible_check_mode

- name: Install packages
  ansible.builtin.package:
    name: "{{ postgresql_packages }}"
  register: postgresql_install

- name: Stop here when there is nothing to look at yet
  ansible.builtin.meta: end_role
  when: ansible_check_mode and postgresql_install is changed

- name: Set options
  ansible.builtin.lineinfile:
    path: "{{ postgresql_config }}/postgresql.conf"
    regexp: ^#?\s*{{ item.key }}\s*=
    line: >-
      {{ item.key }} =
      {% if item.value is boolean %}{{ item.value | ternary('on', 'off') }}
      {%- elif item.value is number %}{{ item.value }}
      {%- else %}'{{ [item.value] | flatten | join(',') }}'{% endif %}
  loop: "{{ postgresql_settings | dict2items }}"
  notify: postgresql-restart

- name: Configure access
  ansible.builtin.template:
    src: pg_hba.conf.j2
    dest: "{{ postgresql_config }}/pg_hba.conf"
    owner: postgres
    group: postgres
    mode: "0640"
  notify: Reload PostgreSQL

- ansible.builtin.meta: flush_handlers

- name: Manage the content
  become_user: postgres
  block:
    - name: List roles
      ansible.builtin.command:
        argv: [psql, -Atc, select rolname from pg_roles]
      register: postgresql_roles
      changed_when: false
      check_mode: false
      retries: 5
      delay: 1

    - name: Create roles
      ansible.builtin.command:
        cmd: psql -v ON_ERROR_STOP=1
        stdin: create role {{ item.name }} login password '{{ item.password }}'
      loop: "{{ postgresql_users }}"
      when: item.name not in postgresql_roles.stdout_lines
      no_log: true

    - name: Create databases
      community.postgresql.postgresql_db:
        name: "{{ item.name }}"
        owner: "{{ item.owner | default(omit) }}"
      loop: "{{ postgresql_databases }}"

    - name: Add extensions
      community.postgresql.postgresql_ext:
        login_db: "{{ item.0.name }}"
        name: "{{ item.1 }}"
      loop: "{{ postgresql_databases | subelements('extensions', skip_missing=True) }}"

    - name: Read a setting back
      community.postgresql.postgresql_query:
        login_db: shop
        query: select setting::int, name from pg_settings where name = %s
        positional_args: [max_connections]
      register: postgresql_setting

    - ansible.builtin.debug:
        var: postgresql_setting.query_result

    - name: Write the password file
      ansible.builtin.copy:
        dest: ~/.pgpass
        content: "{% for u in postgresql_users %}*:*:*:{{ u.name }}:{{ u.password }}\n{% endfor %}"
        mode: "0600"
      diff: false

    - name: Dump every night
      ansible.builtin.cron:
        name: dump {{ item.name }}
        minute: "{{ 59 | random(seed=inventory_hostname + item.name) }}"
        hour: 3
        job: pg_dump -Fc {{ item.name | quote }} >~/{{ item.name }}-$(date +\%u).dump
      loop: "{{ postgresql_databases }}"
