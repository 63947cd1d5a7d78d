# The results are saved in results.json.
- hosts: wine
  gather_facts: false
  vars:
    key: HKCU:\Software\Fettle test
  tasks:
    - ansible.windows.win_command: cmd.exe /c echo two  words
      register: command_plain
    - ansible.windows.win_command:
        argv: [cmd.exe, /c, exit, "3"]
      register: command_failed
      ignore_errors: true
    - ansible.windows.win_command:
        cmd: cmd.exe /c cd & echo %GREETING% & echo oops 1>&2
        chdir: C:\windows
      environment: {GREETING: hello}
      register: command_setting
    - ansible.windows.win_command: {cmd: cmd.exe /c exit 1, creates: 'C:\given\é.txt'}
      register: command_creates
    - ansible.windows.win_command: no-such-program.exe
      register: command_missing
      ignore_errors: true

    - ansible.windows.win_stat: {path: 'C:\given\é.txt'}
      register: stat_file
    - ansible.windows.win_stat: {path: 'C:\given\none'}
      register: stat_missing

    - ansible.windows.win_regedit: {path: "{{ key }}", name: Text, data: é€}
      check_mode: true
      register: regedit_check
    - ansible.windows.win_regedit: {path: "{{ key }}", name: "{{ item.name }}", data: "{{ item.data }}", type: "{{ item.type }}"}
      diff: true
      loop:
        - {name: Text, data: é€, type: string}
        - {name: Text, data: é€, type: string}
        - {name: Number, data: 4294967295, type: dword}
        - {name: List, data: [one, two], type: multistring}
      register: regedit_set
    - ansible.windows.win_regedit: {path: "{{ key }}", state: absent}
      register: regedit_removed

    - ansible.windows.win_environment: {name: FETTLE_TEST, value: "{{ item }}", level: machine}
      loop: [one, one, two]
      register: environment_set
    - ansible.windows.win_environment: {name: FETTLE_TEST, state: absent, level: machine}
      register: environment_removed

    - ansible.builtin.copy:
        dest: "{{ playbook_dir }}/results.json"
        content: "{{ dict(names | zip(query('vars', *names))) | to_json }}"
        mode: "0644"
      vars:
        names: "{{ query('varnames', '^(command|stat|regedit|environment)_') }}"
      delegate_to: localhost
