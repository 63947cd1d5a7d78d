- file: {path: "{{ release_root }}/DEPLOYING", state: touch}
  diff: false

- name: RELEASE | Export
  command: git checkout-index -f -a --prefix="{{ release_path }}/" chdir={{ release_root }}/repo

- name: RELEASE | Note the revision
  copy: {content: "{{ checkout.after }}", dest: "{{ release_path }}/REVISION"}

- name: RELEASE | Clear shared paths
  file: {path: "{{ release_path }}/{{ item }}", state: absent}
  loop: "{{ release_shared }}"

- name: RELEASE | Link shared paths
  file:
    path: "{{ release_path }}/{{ item }}"
    src: "{{ (release_root ~ '/shared/' ~ item) | relpath((release_path ~ '/' ~ item) | dirname) }}"
    state: link
  loop: "{{ release_shared }}"

- include_tasks: "{{ release_after_checkout | default('empty.yml') }}"

- name: RELEASE | Keep a copy of the pages
  copy: {src: "{{ release_path }}/public", dest: "{{ release_root }}/shared/last", remote_src: true}
