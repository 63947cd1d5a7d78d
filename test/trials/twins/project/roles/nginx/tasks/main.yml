- name: Include OS-specific variables.
  include_vars: "{{ ansible_os_family }}.yml"

- name: Define nginx_user.
  set_fact:
    nginx_user: "{{ __nginx_user }}"
  when: nginx_user is not defined

- include_tasks: setup-{{ ansible_os_family }}.yml

- name: Copy nginx configuration in place.
  template:
    src: nginx.conf.j2
    dest: /etc/nginx/nginx.conf
    owner: root
    mode: 0644
    validate: nginx -t -c %s
  notify: nginx changed

- import_tasks: vhosts.yml
  tags: [vhosts]

- name: Ensure nginx service is running as configured.
  service: {name: nginx, state: started, enabled: yes}
  ignore_errors: "{{ ansible_check_mode }}"
