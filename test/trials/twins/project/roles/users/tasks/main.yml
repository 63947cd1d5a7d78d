- name: Shells
  apt: {pkg: [zsh, tree], install_recommends: no}

- name: Groups
  group: "{{ item }}"
  with_items: "{{ users_groups }}"

- name: Users
  user:
    name: "{{ item.username }}"
    comment: "{{ item.name | default('') }}"
    uid: "{{ item.uid | default(omit) }}"
    groups: "{{ item.groups | join(',') }}"
    shell: "{{ item.shell if item.shell is defined else '/bin/bash' }}"
    password: "{{ item.password | default('!') }}"
    update_password: on_create
    home: "{{ item.home | default('/home/' + item.username) }}"
    move_home: yes
    expires: "{{ item.expires | default(-1) }}"
    system: "{{ item.system | default(False) }}"
    state: "{{ item.state | default('present') }}"
    remove: yes
  with_items: "{{ users }}"
  loop_control: {label: "{{ item.username }}"}
  register: users_made

- name: What became of them
  debug:
    msg: "{{ users_made.results | map('dict2items') | map('rejectattr', 'key', 'in', ['item', 'invocation', 'stderr']) | map('items2dict') }}"
  when: not ansible_check_mode

- name: Keys
  authorized_key:
    user: "{{ item.username }}"
    key: "{% for name in item['keys'] %}{{ lookup('file', name ~ '.pub') }}\n{% endfor %}"
    key_options: "{{ item.key_options | default(omit) }}"
    exclusive: yes
  loop: "{{ users | selectattr('uid', 'defined') | list }}"
  loop_control: {label: "{{ item.username }}"}
  ignore_errors: "{{ ansible_check_mode }}"

- getent: {database: passwd}

- name: Personal settings
  include_tasks: personal.yml
  loop: "{{ users | map(attribute='username') | select('in', getent_passwd) | reject('eq', 'builder') }}"
  loop_control: {loop_var: login, index_var: position}

- name: Sudo rights
  community.general.sudoers:
    name: developers
    group: developers
    commands: [/usr/bin/systemctl reload nginx]
    nopassword: "{{ not revised }}"

- name: Personal sudo rights
  copy:
    dest: /etc/sudoers.d/{{ item.username }}
    content: "{{ item.username }} {{ item.sudo }}\n"
    mode: 0440
    validate: /usr/sbin/visudo -cf %s
  when: item.sudo is defined
  loop: "{{ users }}"
  loop_control: {label: "{{ item.username }}"}

- name: Shared folder
  file: path=/srv/shared state=directory group=developers mode=2775

- name: Auditors may read it
  ansible.posix.acl: {path: /srv/shared, entity: audit, etype: group, permissions: rx, default: yes, state: present}
  when: not ansible_check_mode
