- name: Note the change
  ansible.builtin.debug: {msg: "changed, in {{ role_name }}"}
