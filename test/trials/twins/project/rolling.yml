- name: Meet the fleet
  hosts: production
  gather_subset: ["!all"]
  tasks:
    - group_by: key=tier_{{ 'spare' if backup | default(false) | bool else 'main' }}

- name: Proxy
  hosts: proxy
  become: true
  gather_facts: false
  tasks:
    - apt: name=haproxy
    - template: {src: haproxy.cfg.j2, dest: /etc/haproxy/haproxy.cfg, validate: haproxy -c -f %s}
      notify: restart haproxy
  handlers:
    - name: restart haproxy
      service: name=haproxy state=restarted
      ignore_errors: "{{ ansible_check_mode }}"

- name: Roll out
  hosts: web
  become: true
  gather_facts: false
  serial: [1, 100%]
  max_fail_percentage: 50
  vars:
    version: "{{ '1.1' if revised else '1.0' }}"
  pre_tasks:
    - name: Announce the batch
      lineinfile: {path: /etc/rollouts, line: "{{ version }} {{ ansible_play_batch }}", create: true}
      run_once: true
      delegate_to: "{{ groups.proxy | first }}"
    - name: Take out of the pool
      community.general.haproxy: {state: disabled, host: "{{ inventory_hostname }}", backend: web, socket: /run/haproxy/admin.sock}
      delegate_to: "{{ item }}"
      loop: "{{ groups['proxy'] }}"
      changed_when: false
      when: not ansible_check_mode
  tasks:
    - file: path=/srv/{{ inventory_hostname }} state=directory
    - block:
        - copy: {dest: "/srv/{{ inventory_hostname }}/index.html", content: "{{ inventory_hostname }} {{ version }}"}
          notify: restart web
        - name: Smoke test
          command: test {{ inventory_hostname }}-{{ version }} != web3-1.1
          changed_when: false
      rescue:
        - name: Roll back
          copy: {dest: "/srv/{{ inventory_hostname }}/index.html", content: "{{ inventory_hostname }} 1.0"}
        - fail: {msg: "rolled back after rc {{ ansible_failed_result.rc }}"}
    - copy:
        dest: /etc/systemd/system/{{ inventory_hostname }}.service
        content: |
          [Service]
          ExecStart=/usr/bin/python3 -m http.server -b 127.0.0.1 -d /srv/{{ inventory_hostname }} {{ http_port }}
      notify: restart web
  post_tasks:
    - wait_for: port={{ http_port }} timeout=30
      delegate_to: localhost
      become: false
    - name: Put back in the pool
      community.general.haproxy: {state: enabled, host: "{{ inventory_hostname }}", backend: web, socket: /run/haproxy/admin.sock}
      delegate_to: "{{ item }}"
      with_items: "{{ groups.proxy }}"
      changed_when: false
      when: not ansible_check_mode
    - local_action: {module: uri, url: "http://127.0.0.1:{{ http_port }}/", return_content: yes}
      become: false
      register: served
  handlers:
    - name: restart web
      systemd: {name: "{{ inventory_hostname }}", state: restarted, daemon_reload: true}
      when: not ansible_check_mode

- name: Report
  hosts: localhost
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ dict(groups.web | zip(groups.web | map('extract', hostvars) | map(attribute='served.content', default='nothing'))) }}"
