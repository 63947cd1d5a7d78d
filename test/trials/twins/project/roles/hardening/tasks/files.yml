- name: Find setuid programs
  command: find /usr/bin -xdev -type f -perm -4000
  register: setuid
  changed_when: false
  check_mode: false

- name: Drop the bit
  file: {path: "{{ item }}", mode: a-s, state: file, follow: true}
  loop: "{{ setuid.stdout_lines | difference(hardening_setuid_allowed) | sort }}"

- name: Look at cron's files
  stat: {path: "/etc/{{ item }}"}
  loop: [crontab, cron.d, cron.daily, cron.deny]
  register: cron_files

- name: Keep them private
  file: {path: "{{ item.stat.path }}", owner: root, group: root, mode: og-rwx}
  loop: "{{ cron_files.results }}"
  loop_control: {label: "{{ item.item }} {{ item.stat.isdir | default('missing') }}"}
  when: item.stat.exists

- name: Allow only root
  file: {path: /etc/cron.allow, state: touch, mode: "0600", access_time: preserve, modification_time: preserve}

- name: Folder of module settings
  file: {path: /etc/modprobe.d, state: directory}

- name: Refuse unused file systems
  copy:
    dest: /etc/modprobe.d/hardening.conf
    content: "{{ hardening_unused_filesystems | reject('in', ansible_mounts | map(attribute='fstype')) | map('regex_replace', '^(.*)$', 'install \\1 /bin/true') | join('\n') }}\n"

- name: Journal
  ini_file: {path: /etc/systemd/journald.conf, section: Journal, option: "{{ item[0] }}", value: "{{ item[1] }}", no_extra_spaces: true}
  loop: [[Storage, persistent], [SystemMaxUse, "{{ '1G' if revised else '500M' }}"]]
  notify: reload systemd
