- name: Deploy the shop
  hosts: server
  become: true
  roles:
    - role: release
      vars:
        release_repo: /run/mirror/shop
        release_version: "{{ 'v1.1' if revised else 'v1.0' }}"
        release_after_checkout: "{{ playbook_dir }}/tasks/build.yml"
