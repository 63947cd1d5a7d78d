- name: Build assets
  shell: tr a-z A-Z < public/index.html > public/loud.html && echo "built for $STAGE"
  args: {chdir: "{{ release_path }}", creates: public/loud.html}
  register: build
- debug: var=build.stdout_lines
