- hosts: wine
  gather_facts: false
  vars:
    folder: C:\Program Files\Fettle é
  tasks:
    - ansible.windows.win_copy: {content: old, dest: '{{ folder }}\new\app.conf'}
      register: no_folder
      ignore_errors: true
    - ansible.windows.win_copy: {src: hosts, dest: '{{ folder }}\'}
    - ansible.windows.win_copy: {content: "{{ item }}", dest: '%ProgramFiles%\Fettle é\app.conf'}
      loop: [old, old, new]
      register: copied
    - ansible.builtin.fetch: {src: '{{ folder }}\app.conf', dest: fetched, flat: true}
    - ansible.builtin.raw: "(Get-ChildItem '{{ folder }}').Name; exit 3"
      register: listed
      failed_when: false
    - ansible.builtin.copy:
        dest: "{{ playbook_dir }}/greet.ps1"
        content: param($Name) "$env:GREETING $Name"; cmd.exe /c exit 4
        mode: "0644"
      delegate_to: localhost
    - ansible.builtin.script: greet.ps1 -Name 'a é'
      environment: {GREETING: hello}
      register: greeted
      failed_when: false
    - ansible.builtin.assert:
        that:
          - no_folder is failed
          - copied.results | map(attribute='changed') == [true, false, true]
          - lookup('file', 'fetched') == 'new'
          - "[listed.stdout_lines, listed.rc] == [['app.conf', 'hosts'], 3]"
          - "[greeted.stdout_lines, greeted.rc] == [['hello a é'], 4]"
