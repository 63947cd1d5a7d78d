- getent: {database: passwd, key: "{{ release_user }}", fail_key: false}

- when: getent_passwd[release_user] is not none
  become_user: "{{ release_user }}"
  environment: {STAGE: production, PATH: "{{ release_root }}/bin:{{ ansible_env.PATH }}"}
  block:
    - name: RELEASE | Folders
      file: {path: "{{ release_root }}/{{ item }}", state: directory}
      with_items:
        - releases
        - "{{ release_shared | map('regex_replace', '^', 'shared/') | list }}"

    - name: RELEASE | Update the clone
      git: {repo: "{{ release_repo }}", dest: "{{ release_root }}/repo", version: "{{ release_version }}", force: true}
      register: checkout

    - set_fact: release_path={{ release_root }}/releases/{{ checkout.after[:8] }}

    - stat: {path: "{{ release_root }}/current"}
      register: current

    - name: RELEASE | Make {{ release_path | basename }}
      include_tasks: make.yml
      when: current.stat.lnk_source | default('') != release_path and not ansible_check_mode

    - name: RELEASE | Switch
      file: {src: "releases/{{ release_path | basename }}", dest: "{{ release_root }}/current", state: link, force: true}

    - find: {paths: "{{ release_root }}/releases", file_type: directory, excludes: "{{ release_path | basename }}"}
      register: old

    - name: RELEASE | Keep the old ones' pages
      archive: {path: "{{ item.path }}/public/*.html", dest: "{{ release_root }}/shared/{{ item.path | basename }}.tgz"}
      loop: "{{ old.files }}"
      loop_control: {label: "{{ item.path }}"}

    - name: RELEASE | Prune
      file: {path: "{{ item }}", state: absent}
      loop: "{{ (old.files | sort(attribute='mtime', reverse=true) | map(attribute='path') | list)[release_keep - 1:] }}"
  rescue:
    - fail: msg="{{ ansible_failed_task.name }} failed"
  always:
    - file: {path: "{{ release_root }}/DEPLOYING", state: absent}
