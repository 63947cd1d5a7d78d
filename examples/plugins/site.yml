# Uses each plugin in this folder: fettle-playbook site.yml -e gitconfig=/tmp/gitconfig
- hosts: localhost
  gather_facts: false
  vars:
    instances:
      - { id: i-01, state: { name: running } }
      - { id: i-02, state: { name: stopped } }
  tasks:
    - name: A test plugin
      debug:
        msg: "{{ instances | select('ec2_running') | map(attribute='id') | list }}"

    - name: A filter plugin
      debug:
        msg: "{{ '2024-02-28 23:00:00' | to_datetime | add_time(days=1, minutes=30) | string }}"

    - name: An action plugin around setup
      setup:
        gather_subset: ["!all"]
        query: ansible_date_time.tz*
      register: found

    - name: What it found
      debug:
        msg: "{{ found.matches | list }}"

    - name: A module
      git_identity:
        path: "{{ gitconfig }}"
        email: ops@example.test

    - name: A module that edits a file
      env_setting:
        path: "{{ gitconfig }}.env"
        name: EDITOR
        value: vi
        mode: "0600"
