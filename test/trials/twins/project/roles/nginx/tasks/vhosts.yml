- name: Pick the sites to serve.
  set_fact:
    nginx_present: "{{ nginx_vhosts | rejectattr('state', 'defined') | list + nginx_vhosts | selectattr('state', 'defined') | selectattr('state', 'eq', 'present') | list }}"

- name: Ensure document roots exist.
  file: {path: "{{ item }}", state: directory, owner: "{{ nginx_user }}", mode: "u=rwx,g=rxs,o="}
  with_items: "{{ nginx_present | map(attribute='root') }}"

- name: Add a placeholder page.
  copy:
    content: "Welcome to {{ item.server_name.split(' ')[0] }}\n"
    dest: "{{ item.root }}/index.html"
    force: no
  with_items: "{{ nginx_present }}"
  loop_control: {label: "{{ item.root }}"}

- name: Write password files.
  copy:
    content: |
      {% for user, password in item.users | dictsort %}
      {{ user }}:{{ password | password_hash('sha256', 65534 | random(seed=user) | string, rounds=5000) }}
      {% endfor %}
    dest: /etc/nginx/{{ item.root | basename }}.htpasswd
    group: "{{ nginx_user }}"
    mode: "0640"
  loop: "{{ nginx_present | selectattr('users', 'defined') }}"
  no_log: true

- name: Add managed vhost config files.
  template:
    src: "{{ item.template | default('vhost.j2') }}"
    dest: "{{ nginx_vhost_path }}/{{ item.server_name.split(' ')[0] }}.conf"
  loop: "{{ nginx_present }}"
  loop_control: {label: "{{ item.server_name }}"}
  register: nginx_written
  notify: nginx changed

- name: Find enabled sites.
  find: {paths: "{{ nginx_vhost_path }}", file_type: any}
  register: nginx_enabled

- name: Remove unmanaged sites.
  file: {path: "{{ item }}", state: absent}
  loop: "{{ nginx_enabled.files | map(attribute='path') | reject('in', managed) | sort }}"
  vars:
    managed: "{{ nginx_present | map(attribute='server_name') | map('regex_replace', '^(\\S+).*', nginx_vhost_path ~ '/\\1.conf') | list }}"
  notify: nginx changed
