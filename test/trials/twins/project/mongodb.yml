- name: community.mongodb's roles
  hosts: server
  become: true
  collections: [community.mongodb]
  vars:
    mongodb_version: "7.0"
    mongosh_package: mongodb-mongosh-shared-openssl3
    mongodb_logrotate_enabled: true
    mongodb_hold_packages: "{{ 'NOHOLD' if revised else 'HOLD' }}"
    mongod_port: "{{ 27018 if revised else 27017 }}"
    mongodb_systemd_service_override: |
      [Service]
      LimitNOFILE=64000
  pre_tasks:
    - package: name=logrotate
  roles:
    - mongodb_install
    - mongodb_mongod
