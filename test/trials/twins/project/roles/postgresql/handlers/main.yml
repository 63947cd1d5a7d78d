- name: Restart PostgreSQL
  ansible.builtin.systemd_service:
    name: postgresql@{{ postgresql_version }}-main
    state: restarted
  listen: postgresql-restart
- name: Reload PostgreSQL
  ansible.builtin.service: {name: postgresql, state: reloaded}
