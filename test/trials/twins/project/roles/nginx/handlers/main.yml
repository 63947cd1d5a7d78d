- name: validate nginx
  command: nginx -t
  changed_when: false
  listen: nginx changed
- name: reload nginx
  service: name=nginx state=reloaded
  listen: nginx changed
- name: wait for nginx
  wait_for: {port: "{{ item }}", timeout: 20}
  loop: "{{ nginx_present | map(attribute='listen', default=80) | unique }}"
  listen: nginx changed
