- name: Configure {{ redis_name }}
  ansible.builtin.template: {src: redis.conf.j2, dest: "/etc/redis/{{ redis_name }}.conf", owner: redis, mode: "0640"}
  register: redis_config
  notify: Note the change
- name: Unit of {{ redis_name }}
  ansible.builtin.copy:
    dest: /etc/systemd/system/cache@.service
    content: |
      [Service]
      Type=notify
      User=redis
      ExecStart=/usr/bin/redis-server /etc/redis/%i.conf --supervised systemd
      [Install]
      WantedBy=multi-user.target
- name: Run {{ redis_name }}
  ansible.builtin.systemd:
    name: cache@{{ redis_name }}
    state: "{{ 'restarted' if redis_config.changed else 'started' }}"
    enabled: true
    daemon_reload: "{{ redis_config.changed }}"
  ignore_errors: "{{ ansible_check_mode }}"
