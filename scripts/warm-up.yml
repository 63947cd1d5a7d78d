# Common work that the example playbook does not do. The build runs it in a scratch folder: see warm-code-cache.js.
- hosts: web1
  gather_facts: false
  vars:
    ports: { http: 80, https: 443 }
  tasks:
    - set_fact: names={{ ports | dict2items | selectattr('value', 'gt', 1) | map(attribute='key') | sort | list }}
    - validate_argument_spec:
        argument_spec: { names: { type: list, required: true, choices: [http, https] } }
    - block:
        - shell: echo {{ names | join(',') | default('none') }} {{ (ports.http * 2) | int }}
          register: echoed
          changed_when: false
        - stat: { path: "{{ app_root }}/conf/app.conf" }
          when: echoed is success and 'http' in echoed.stdout
        - assert: { that: missing is not defined }
      always:
        - debug: var=echoed.stdout_lines
    - block:
        - set_fact: { seen: "{{ seen | default([]) + [item.name | regex_replace('[.].*', '')] }}" }
          loop: [{ name: a.b }, { name: c }]
          loop_control: { label: "{{ item.name }}" }
          when: item.name != 'c' and hostvars[inventory_hostname].http_port % 2 == 1
        - include_tasks: warm-up-included.yml
      rescue:
        - debug: { msg: "{{ 'yes' if ports | combine({'ssh': 22}) | length > 2 else ports.values() | first }}" }
