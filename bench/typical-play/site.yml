# Facts, become, and 17 tasks that make 30 steps on each host. Hosts share a machine, so each has its own folder.
- name: Deploy an application
  hosts: fleet
  become: true
  vars:
    app_root: "{{ root }}/{{ inventory_hostname }}"
    sites:
      - {name: shop, port: 8081, workers: 4}
      - {name: blog, port: 8082, workers: 2}
      - {name: wiki, port: 8083, workers: 1}
    limits: {nofile: 65535, nproc: 4096, core: 0}
  tasks:
    - name: Create the layout
      file: {path: "{{ app_root }}/{{ item }}", state: directory, owner: root, group: root, mode: "0755"}
      loop: [bin, etc/sites, log, releases/1.4.2, static]

    - name: Create the private folder
      file: {path: "{{ app_root }}/secrets", state: directory, owner: deploy, mode: "0700"}

    - name: Write the main configuration
      template: {src: app.conf.j2, dest: "{{ app_root }}/etc/app.conf", mode: "0644"}
      notify: Reload the application

    - name: Write each site's configuration
      template: {src: site.conf.j2, dest: "{{ app_root }}/etc/sites/{{ item.name }}.conf", mode: "0644"}
      loop: "{{ sites }}"
      loop_control: {label: "{{ item.name }}"}
      notify: Reload the application

    - name: Install the start script
      copy: {src: start.sh, dest: "{{ app_root }}/bin/start", mode: "0755"}

    - name: Install the static files
      copy: {src: "{{ item }}", dest: "{{ app_root }}/static/{{ item }}", mode: "0644"}
      loop: [index.html, robots.txt, style.css]

    - name: Write the token
      copy:
        content: "{{ inventory_hostname | hash('sha256') }}\n"
        dest: "{{ app_root }}/secrets/token"
        owner: deploy
        mode: "0600"
      no_log: true

    - name: Set the limits
      lineinfile:
        path: "{{ app_root }}/etc/limits.conf"
        regexp: "^app soft {{ item.key }} "
        line: "app soft {{ item.key }} {{ item.value }}"
        create: true
        mode: "0644"
      loop: "{{ limits | dict2items }}"

    - name: Set the environment
      lineinfile: {path: "{{ app_root }}/etc/environment", line: "{{ item }}", create: true, mode: "0644"}
      loop: [STAGE=production, "SYSTEM={{ ansible_facts.distribution }}", LANG=C.UTF-8]

    - name: Point at the release
      file: {src: releases/1.4.2, dest: "{{ app_root }}/current", state: link}

    - name: Remove the old configuration
      file: {path: "{{ app_root }}/etc/app.ini", state: absent}

    - name: Initialise the data
      command: touch {{ app_root }}/log/initialised
      args: {creates: "{{ app_root }}/log/initialised"}

    - name: Ask for the version
      command: "{{ app_root }}/bin/start --version"
      register: version
      changed_when: false

    - name: Count the sites
      shell: ls {{ app_root }}/etc/sites | wc -l
      register: count
      changed_when: false

    - name: Look at the token
      stat: {path: "{{ app_root }}/secrets/token"}
      register: token

    - name: Record the version
      copy: {content: "{{ version.stdout }}\n", dest: "{{ app_root }}/etc/version", mode: "0644"}
      when: ansible_facts.system == 'Linux'

    - name: Check the result
      assert:
        that: [count.stdout | int == sites | length, token.stat.mode == '0600']
        quiet: true

  handlers:
    - name: Reload the application
      shell: echo reloaded >>{{ app_root }}/log/reloads
