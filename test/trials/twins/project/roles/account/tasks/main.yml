- name: Group {{ account_name }}
  group: {name: "{{ account_name }}", system: true}
- name: User {{ account_name }}
  user: {name: "{{ account_name }}", group: "{{ account_name }}", system: true, home: "/srv/{{ account_name }}", shell: /bin/sh}
