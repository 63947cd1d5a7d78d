postgresql_config: /etc/postgresql/{{ postgresql_version }}/main
postgresql_locales: [en_US.UTF-8]
