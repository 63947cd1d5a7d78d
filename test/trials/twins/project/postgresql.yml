- name: Database
  hosts: server
  become: true
  vars:
    postgresql_databases:
      - {name: shop, owner: shop, extensions: [citext]}
      - {name: reports}
    postgresql_users:
      - {name: shop, password: shop-password}
    postgresql_settings:
      max_connections: "{{ 80 if revised else 50 }}"
      shared_buffers: "{{ [(ansible_facts.memtotal_mb * 0.25) | round | int, 64] | min }}MB"
      listen_addresses: [127.0.0.1]
      checkpoint_completion_target: 0.9
      log_line_prefix: "%m [%p] %q%u@%d "
      fsync: false
  roles: [postgresql]
