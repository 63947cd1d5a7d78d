- name: Settings that every machine gets
  hosts: server
  become: true
  vars_files: [vars/baseline.yml]
  tasks:
    - name: Tools
      ansible.builtin.apt: {name: "{{ tools }}", state: latest, update_cache: true, cache_valid_time: 3600}
    - name: Host name
      ansible.builtin.hostname: {name: "{{ inventory_hostname }}"}
    - name: Names of the fleet
      ansible.builtin.blockinfile:
        path: /etc/hosts
        block: |
          127.0.1.2 {{ inventory_hostname }}
          {% for host in groups.production | sort %}
          {{ '10.1.0.0/24' | ansible.utils.ipmath(loop.index + 10) }} {{ host }}.{{ domain }} {{ host }}
          {% endfor %}
    - name: Time zone
      community.general.timezone: {name: "{{ 'Asia/Tokyo' if revised else 'Europe/Berlin' }}"}
    - name: Kernel settings for the next boot
      ansible.posix.sysctl:
        name: "{{ item.key }}"
        value: "{{ item.value }}"
        sysctl_file: /etc/sysctl.d/60-baseline.conf
        reload: false
      loop: "{{ lookup('dict', kernel) }}"
    - name: Limits
      community.general.pam_limits:
        domain: "{{ item[0] }}"
        limit_type: "{{ item[1] }}"
        limit_item: nofile
        value: "{{ 65536 if revised else 32768 }}"
      with_nested: [[root, "@adm"], [soft, hard]]
    - name: Environment of cron
      ansible.builtin.cron: {name: MAILTO, env: true, job: "ops@{{ domain }}", cron_file: baseline, user: root}
    - name: Jobs
      ansible.builtin.cron:
        name: "{{ item.name }}"
        job: "{{ item.job }}"
        special_time: "{{ item.special | default(omit) }}"
        minute: "{{ item.minute | default(omit) }}"
        weekday: "{{ item.weekday | default(omit) }}"
        disabled: "{{ item.disabled | default(false) }}"
        state: "{{ item.state | default('present') }}"
        cron_file: baseline
        user: root
      loop: "{{ jobs }}"
    - name: Log rotation
      ansible.builtin.template:
        src: logrotate.j2
        dest: /etc/logrotate.d/{{ item.name }}
        mode: "644"
        validate: logrotate -d %s
        lstrip_blocks: true
      loop: "{{ rotations }}"
      loop_control: {label: "{{ item.name }}", extended: true}
    - name: Folder of local facts
      ansible.builtin.file: {path: /etc/ansible/facts.d, state: directory, recurse: true}
    - name: Local facts
      ansible.builtin.copy:
        dest: /etc/ansible/facts.d/baseline.fact
        content: "{{ {'revision': 2 if revised else 1, 'tools': tools} | to_nice_json }}"
      register: local_facts
    - ansible.builtin.setup: {filter: ansible_local}
      when: local_facts.changed
    - ansible.builtin.debug: {var: ansible_local}
    - name: Message of the day
      ansible.builtin.template: {src: motd.j2, dest: /etc/motd}
    - name: Default editor
      community.general.alternatives: {name: editor, path: /usr/bin/tree, link: /usr/bin/editor, priority: 60}
      when: not ansible_check_mode
    - name: Scratch space
      ansible.posix.mount: {path: /mnt/scratch, src: tmpfs, fstype: tmpfs, opts: "size={{ 16 if revised else 8 }}m,nosuid", state: mounted}
    - name: A vendor's repository
      ansible.builtin.apt_repository: {repo: "deb [trusted=yes] {{ mirror }} ./", filename: vendor, state: "{{ 'absent' if revised else 'present' }}"}
    - name: Another, switched off
      ansible.builtin.deb822_repository:
        name: Other Vendor
        uris: "{{ mirror }}/other"
        suites: "{{ ansible_distribution_release }}"
        components: [main, contrib]
        architectures: amd64
        enabled: false
      when: not ansible_check_mode
    - name: Proxy settings
      ansible.builtin.lineinfile:
        path: /etc/environment
        search_string: "{{ item }}="
        line: '{{ item }}="localhost,.{{ domain }}"'
        state: "{{ revised | ternary('absent', 'present') }}"
      loop: [no_proxy, NO_PROXY]
