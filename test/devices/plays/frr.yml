# Needs no Python. `seen` is compared with what Ansible gave.
- hosts: all
  gather_facts: false
  vars:
    config: |
      ip route 192.0.2.0/24 blackhole
      interface lo
       description a loopback with a description so long that it does not fit in the eighty columns of a terminal
      router bgp 65001
       bgp router-id 10.0.0.1
       neighbor 10.0.0.2 remote-as 65002
       address-family ipv4 unicast
        network 192.0.2.0/24
  tasks:
    - ansible.netcommon.cli_config: {config: "{{ config }}"}
      check_mode: true
      diff: true
      register: checked
    - ansible.netcommon.cli_config: {config: "{{ config }}", backup: true, backup_options: {filename: r1.cfg}}
      register: configured
    - ansible.netcommon.cli_config: {config: "{{ config }}\n  network 198.51.100.0/24"}
      diff: true
      register: extended
    - ansible.netcommon.cli_config: {config: "router bgp 65001\n nonsense"}
      ignore_errors: true
      register: refused
    - meta: reset_connection
    - ansible.netcommon.cli_command: {command: show running-config}
      register: shown
    - ansible.netcommon.cli_command: {command: show bgp router json}
      ignore_errors: true
      register: unknown
    - ansible.netcommon.cli_command: {command: show ip prefix-list json}
      register: parsed
    - ansible.netcommon.cli_command: {command: "{{ item }}"}
      loop: [configure terminal, ip route 203.0.113.0/24 blackhole, end]
    - ansible.netcommon.cli_command: {command: show running-config staticd}
      register: routes
    - copy: {dest: seen.json, content: "{{ dict(names | zip(query('vars', *names))) | to_json }}"}
      vars:
        names: [checked, configured, extended, refused, shown, unknown, parsed, routes]
      changed_when: false
