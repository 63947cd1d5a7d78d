- name: A Python application
  hosts: server
  become: true
  module_defaults:
    ansible.builtin.file: {owner: "{{ app.user }}", group: "{{ app.user }}"}
  vars:
    app:
      user: store
      home: /opt/store
      port: 8100
      environment: {DEBUG: false, WORKERS: "{{ 2 if revised else 1 }}", GREETING: "it's \"open\""}
    settings:
      logging: {level: "{{ 'debug' if revised else 'info' }}", handlers: [console, file], format: "%(asctime)s: %(message)s"}
      limits: {timeout: 2.5, since: 2024-01-31, ratio: 1.0e-3, none: ~, version: "1.10", switch: "on"}
  tasks:
    - ansible.builtin.import_role: {name: account}
      vars: {account_name: "{{ app.user }}"}
    - ansible.builtin.apt: {name: [python3-venv, gunicorn, python3-flask, unzip], install_recommends: false}
    - ansible.builtin.file: {path: "{{ app.home }}/{{ item }}", state: directory, mode: "0755"}
      loop: ["", src, etc, docs]
    - name: Download
      ansible.builtin.get_url:
        url: "{{ mirror }}/shop.tar.gz"
        dest: /usr/local/src/
        checksum: sha256:{{ mirror }}/SHA256SUMS
        mode: "0444"
      register: download
      changed_when: download is changed and not ansible_check_mode
    - name: Unpack
      ansible.builtin.unarchive:
        src: "{{ download.dest }}"
        dest: "{{ app.home }}/src"
        remote_src: true
        owner: "{{ app.user }}"
        extra_opts: [--strip-components=1]
        exclude: [shop-1.1/log]
      notify: Restart
      when: not ansible_check_mode
    - name: Unpack the documents straight from the mirror
      ansible.builtin.unarchive: {src: "{{ mirror }}/shop.zip", dest: "{{ app.home }}/docs", remote_src: true, creates: "{{ app.home }}/docs/shop-1.1"}
      when: not ansible_check_mode
    - name: Requirements
      become_user: "{{ app.user }}"
      ansible.builtin.pip:
        requirements: "{{ app.home }}/src/requirements.txt"
        virtualenv: "{{ app.home }}/venv"
        virtualenv_command: python3 -m venv --system-site-packages
        extra_args: --no-index
      when: not ansible_check_mode
    - name: Settings
      ansible.builtin.copy: {dest: "{{ app.home }}/etc/{{ item.key }}", content: "{{ item.value }}", mode: "0640", group: "{{ app.user }}"}
      loop: "{{ files | dict2items }}"
      loop_control: {label: "{{ item.key }}"}
      vars:
        files:
          settings.yml: "{{ settings | to_nice_yaml(indent=2) }}"
          short.yml: "{{ settings | to_yaml }}"
          settings.json: "{{ settings.logging }}"
          settings.py: "SETTINGS = {{ settings.logging | pprint }}\n"
          environment: "{% for k, v in app.environment.items() %}{{ k }}={{ v | string | quote }}\n{% endfor %}"
      notify: Restart
    - name: Unit
      ansible.builtin.template: {src: store.service.j2, dest: /etc/systemd/system/store.service}
      notify: [Reload units, Restart]
    - ansible.builtin.meta: flush_handlers
    - ansible.builtin.systemd: {name: store, state: started, enabled: true}
      register: unit
      ignore_errors: "{{ ansible_check_mode }}"
    - ansible.builtin.debug: {msg: "{{ unit.status.User | default('?') }} {{ unit.status.ActiveState | default('?') }}"}
    - name: Migrate in the background
      ansible.builtin.command: "{{ app.home }}/venv/bin/python -c 'print(\"migrated\")'"
      async: 60
      poll: 0
      register: job
      changed_when: false
      when: not ansible_check_mode
    - ansible.builtin.wait_for: {port: "{{ app.port }}", delay: 2}
    - ansible.builtin.async_status: {jid: "{{ job.ansible_job_id }}"}
      register: migration
      until: migration is finished
      when: job is not skipped
    - ansible.builtin.uri: {url: "http://127.0.0.1:{{ app.port }}", return_content: true}
      register: answer
    - ansible.builtin.debug: {msg: "{{ answer.content | default(answer.msg) }}, {{ migration.stdout | default('no migration') }}"}
  handlers:
    - name: Reload units
      ansible.builtin.systemd: {daemon_reload: true}
    - name: Restart
      ansible.builtin.systemd: {name: store.service, state: restarted}
      when: not ansible_check_mode
