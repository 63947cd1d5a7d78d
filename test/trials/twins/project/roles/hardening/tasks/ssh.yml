- name: Configure sshd
  lineinfile:
    dest: /etc/ssh/sshd_config
    regexp: "(?i)^#?\\s*{{ item.key }}\\b"
    line: "{{ item.key }} {{ item.value }}"
    insertbefore: ^Match
    firstmatch: true
    validate: sshd -T -f %s
  with_dict: "{{ hardening_sshd }}"
  notify: restart ssh

- name: Confine file transfer accounts
  blockinfile:
    path: /etc/ssh/sshd_config
    prepend_newline: true
    block: |
      Match Group sftp
          ChrootDirectory %h
          ForceCommand internal-sftp
    validate: /usr/sbin/sshd -t -f %s
  notify: restart ssh

- name: Look for small moduli
  shell: awk '$5 < 3071' /etc/ssh/moduli | grep -v '^#' | wc -l
  register: moduli
  changed_when: false
  check_mode: no

- name: Remove them
  shell: |
    set -o pipefail
    awk '$5 >= 3071' moduli | head -n 3 > moduli.new
    mv moduli.new moduli
  args: {chdir: /etc/ssh, executable: /bin/bash}
  when: moduli.stdout | int > 0

- name: Banners
  copy: {content: "Authorised use only.\n", dest: "{{ item }}", mode: "u=rw,go=r"}
  loop: [/etc/issue, /etc/issue.net]
