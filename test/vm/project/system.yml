# files.yml explains the labels below /srv/*/www.
- hosts: vm
  gather_facts: false
  vars:
    www: /srv/system/www
    key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g
  tasks:
    - name: Prepare
      raw: |
        set -e; mkdir -p {{ www }}; cd {{ www }}
        useradd -m carol; useradd -m dave; useradd -M erin; useradd -M -d {{ www }}/frank frank; mkdir ~dave/.ssh
        old="old-hosts old-fstab old-limits old-sysctl old.repo /home/dave/.ssh/authorized_keys /etc/cron.d/old
          /etc/apt/sources.list.d/old.list /etc/apt/sources.list.d/old.sources /etc/modprobe.d/nbd.conf"
        for name in $old; do echo '# old' >$name; done
        ln -s old-hosts link-keys; ln -s www ../door
        chcon staff_u:object_r:public_content_t:s0:c1 $old ~dave/.ssh; chcon -h -t etc_t link-keys

    - {name: authorized_key makes .ssh, ansible.posix.authorized_key: {user: carol, key: "{{ key }}"}}
    - {name: authorized_key edits, ansible.posix.authorized_key: {user: dave, key: "{{ key }}"}}
    - {name: authorized_key makes a folder, ansible.posix.authorized_key: {user: carol, key: "{{ key }}", path: "{{ www }}/keys/carol"}}
    - {name: authorized_key finds it right, ansible.posix.authorized_key: {user: carol, key: "{{ key }}", path: "{{ www }}/keys/carol"}}
    - name: authorized_key makes folders that it does not manage
      ansible.posix.authorized_key: {user: carol, key: "{{ key }}", path: "{{ www }}/keys-a/b/carol", manage_dir: false}
    - name: authorized_key replaces a link
      ansible.posix.authorized_key: {user: carol, key: "{{ key }}", path: "{{ www }}/link-keys", manage_dir: false}
    - name: authorized_key goes through a linked folder
      ansible.posix.authorized_key: {user: carol, key: "{{ key }}", path: /srv/system/door/keys-through, manage_dir: false}
    - {name: known_hosts makes, known_hosts: {name: other, key: "other {{ key }}", path: "{{ www }}/hosts"}}
    - {name: known_hosts finds it right, known_hosts: {name: other, key: "other {{ key }}", path: "{{ www }}/hosts"}}
    - {name: known_hosts edits, known_hosts: {name: other, key: "other {{ key }}", path: "{{ www }}/old-hosts"}}

    - {name: group adds, group: {name: crew}}
    - {name: user adds with a key, user: {name: grace, generate_ssh_key: true, ssh_key_type: ed25519}}
    - {name: user makes a key in the home, user: {name: grace, generate_ssh_key: true, ssh_key_type: ed25519, ssh_key_file: key}}
    - {name: user adds with a home elsewhere, user: {name: heidi, home: "{{ www }}/homes/heidi"}}
    - {name: user adds with a home in a folder that exists, user: {name: ivan, home: "{{ www }}/homes/ivan"}}
    - {name: user moves a home, user: {name: ivan, home: "{{ www }}/ivan", move_home: true}}
    - {name: user adds with an SELinux user, user: {name: judy, seuser: user_u}}
    - {name: user makes a missing home, user: {name: erin}}
    - {name: user makes a missing home elsewhere, user: {name: frank, generate_ssh_key: true, ssh_key_type: ed25519}}

    - {name: cron makes a file, cron: {name: job, job: "true", user: root, cron_file: new}}
    - {name: cron edits a file, cron: {name: job, job: "true", user: root, cron_file: old}}
    - {name: cron makes a crontab, cron: {name: job, job: "true", user: carol}}
    - {name: sysctl makes, ansible.posix.sysctl: {name: vm.swappiness, value: 10, sysctl_file: "{{ www }}/sysctl", reload: false}}
    - name: sysctl goes through a linked folder
      ansible.posix.sysctl: {name: vm.swappiness, value: 10, sysctl_file: /srv/system/door/sysctl-through, reload: false}
    - {name: sysctl edits, ansible.posix.sysctl: {name: vm.swappiness, value: 10, sysctl_file: "{{ www }}/old-sysctl", reload: false}}
    - name: mount makes an fstab
      ansible.posix.mount: {path: "{{ www }}/mount/a", src: tmpfs, fstype: tmpfs, state: present, fstab: "{{ www }}/fstab-a/fstab"}
    - name: mount edits an fstab
      ansible.posix.mount: {path: "{{ www }}/mount/b", src: tmpfs, fstype: tmpfs, state: mounted, fstab: "{{ www }}/old-fstab", backup: true}
    - {name: modprobe makes and edits, community.general.modprobe: {name: nbd, params: nbds_max=1, persistent: present}}
    - name: pam_limits makes
      community.general.pam_limits: {domain: carol, limit_type: soft, limit_item: nofile, value: 99, dest: "{{ www }}/limits"}
    - name: pam_limits edits
      community.general.pam_limits: {domain: carol, limit_type: soft, limit_item: nofile, value: 99, dest: "{{ www }}/old-limits", backup: true}
    - {name: hostname edits, hostname: {name: vm2, use: alpine}}
    - {name: timezone sets, community.general.timezone: {name: Europe/Oslo}}
    - {name: locale_gen edits, community.general.locale_gen: {name: en_US}}
    - {name: alternatives links, community.general.alternatives: {name: tool, link: "{{ www }}/tool", path: /usr/bin/true}}

    - {name: apt_repository makes, apt_repository: {repo: "deb file:/new ./", filename: new, update_cache: false}}
    - {name: apt_repository edits, apt_repository: {repo: "deb file:/old ./", filename: old, update_cache: false}}
    - {name: deb822_repository makes, deb822_repository: {name: new, uris: "file:/new822", suites: ./}}
    - {name: deb822_repository finds it right, deb822_repository: {name: new, uris: "file:/new822", suites: ./}}
    - {name: deb822_repository replaces, deb822_repository: {name: old, uris: "file:/old822", suites: ./}}
    - {name: apt_key makes, apt_key: {file: /usr/share/keyrings/debian-archive-bookworm-stable.gpg, keyring: "{{ www }}/keyring.gpg"}}
    - {name: yum_repository makes, yum_repository: {name: new, description: new, baseurl: "file:/new", reposdir: "{{ www }}"}}
    - {name: yum_repository edits, yum_repository: {name: old, description: old, baseurl: "file:/old", reposdir: "{{ www }}"}}
    - {name: setup reads the state, setup: {gather_subset: "!all,!min,selinux"}}
