- name: Hardening
  hosts: server
  become: true
  roles:
    - {role: hardening, tags: [security]}
