# Common work that the example playbook does not do. The build runs it in a scratch folder: see warm-code-cache.js.
- hosts: web1
  gather_facts: false
  vars:
    ports: { http: 80, https: 443 }
  tasks:
    - set_fact: names={{ ports | dict2items | selectattr('value', 'gt', 1) | map(attribute='key') | sort | list }}
    - block:
        - shell: echo {{ names | join(',') | default('none') }} {{ (ports.http * 2) | int }}
          register: echoed
          changed_when: false
        - stat: { path: "{{ app_root }}/conf/app.conf" }
          when: echoed is success and 'http' in echoed.stdout
        - assert: { that: missing is not defined }
      always:
        - debug: var=echoed.stdout_lines
