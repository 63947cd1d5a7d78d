- name: Supported system
  assert:
    that:
      - ansible_version.full is version('2.10', '>=')
      - ansible_facts['distribution_version'] is version('11', '>=')
    quiet: true

- package_facts: {manager: auto}
- service_facts:

- name: Facts that the rules rely on
  debug:
    msg:
      - "{{ ansible_facts.packages['sudo'] }}"
      - "{{ ansible_facts.services['cron.service'] }}"
      - "{{ ansible_facts.services['ssh.service'] }}"
      - "{{ ansible_service_mgr }} {{ ansible_pkg_mgr }} {{ ansible_virtualization_type }} {{ ansible_virtualization_role }}"
      - "{{ ansible_selinux }} {{ ansible_apparmor }} {{ ansible_lsb }} {{ ansible_default_ipv4 }} {{ ansible_dns }}"
      - "{{ ansible_user_id }} {{ ansible_env.HOME }} {{ ansible_env.SUDO_USER }} {{ ansible_env.PATH }} {{ ansible_fqdn }}"

- import_tasks: ssh.yml
- import_tasks: accounts.yml
- import_tasks: files.yml

- name: Updates
  block:
    - debconf: {name: unattended-upgrades, question: unattended-upgrades/enable_auto_updates, vtype: boolean, value: "true"}
    - apt: {name: [unattended-upgrades, libpam-pwquality], policy_rc_d: 101}
    - apt: {name: [telnet, rsh-client, nis], state: absent, purge: true}
    - apt: {upgrade: safe, autoremove: true}
    - dpkg_selections: {name: openssh-server, selection: "{{ 'install' if revised else 'hold' }}"}
    - name: Password quality
      community.general.pamd:
        name: common-password
        type: password
        control: requisite
        module_path: pam_pwquality.so
        module_arguments: minlen=14
        state: args_present
      when: "'libpam-pwquality' in ansible_facts.packages and not revised"

- name: Disable Ctrl-Alt-Del
  systemd: {name: ctrl-alt-del.target, masked: true}
  when: hardening_rules.ctrl_alt_del

- name: Stop what is not needed
  service: {name: "{{ item }}", state: stopped, enabled: false}
  loop: [avahi-daemon, cups, apt-daily.timer]
  register: stopped
  failed_when:
    - stopped is failed
    - "'Could not find the requested service' not in stopped.msg"
