- name: Update apt cache.
  apt: update_cache=yes cache_valid_time=86400
  changed_when: false

- name: Ensure nginx is installed.
  apt:
    name: nginx
    state: present
    default_release: "{{ nginx_default_release | default('') }}"
