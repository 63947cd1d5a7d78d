- name: Accounts
  hosts: server
  become: yes
  vars:
    users_groups: [{name: developers, gid: 3000}, {name: audit, system: true}]
    users:
      - username: ana
        name: Ana Ångström
        uid: 2001
        groups: "{{ ['developers'] if revised else ['developers', 'sudo', 'adm'] }}"
        shell: /usr/bin/zsh
        password: "{{ 'first-password' | password_hash('sha512', 'saltsaltsalt', rounds=5000) }}"
        keys: "{{ ['laptop'] if revised else ['laptop', 'desk'] }}"
        sudo: ALL=(ALL) ALL
        profile: |
          export EDITOR=vim
          alias ll='ls -l'
      - username: bo
        uid: 2002
        home: "{{ '/srv/bo' if revised else '/home/bo' }}"
        groups: [audit]
        expires: 2000000000
        keys: [desk]
        key_options: from="10.0.0.0/8",no-port-forwarding
      - username: builder
        system: true
        shell: /usr/sbin/nologin
        groups: []
        state: "{{ 'absent' if revised else 'present' }}"
  roles: [users]
