- name: login.defs
  replace:
    path: /etc/login.defs
    regexp: '^({{ item.key }}\s+)\S+$'
    replace: '\g<1>{{ item.value }}'
  loop: "{{ hardening_login_defs | dict2items }}"

- name: Read the first ordinary uid
  slurp: {src: /etc/login.defs}
  register: login_defs

- getent: {database: passwd}

- name: List system accounts that have a shell
  set_fact:
    system_accounts: "{{ system_accounts | default([]) + [item.key] }}"
  vars:
    uid_min: "{{ login_defs.content | b64decode | regex_search('^UID_MIN\\s+(\\d+)', '\\1', multiline=True) | first }}"
  loop: "{{ ansible_facts.getent_passwd | dict2items | rejectattr('value.5', 'search', 'nologin') }}"
  when:
    - item.value[1] | int < uid_min | int
    - item.key != 'root'

- name: Take their shell away
  user: {name: "{{ item }}", shell: /usr/sbin/nologin, password_lock: true, create_home: false}
  loop: "{{ system_accounts | default([]) }}"

- name: Password ageing
  user: {name: admin, password_expire_max: 36500, password_expire_min: 1, password_expire_warn: 14}

- name: No core dumps
  pam_limits: {dest: /etc/security/limits.d/10-core.conf, domain: "*", limit_type: hard, limit_item: core, value: "0", comment: no dumps}

- name: Restrict su
  lineinfile:
    path: /etc/pam.d/su
    regexp: '^#\s*(auth\s+required\s+pam_wheel.so)$'
    line: \1 use_uid
    backrefs: yes
