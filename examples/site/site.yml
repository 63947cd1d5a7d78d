# Lays out a small web application under the folder `root`, once for each host.
- name: Set up the web servers
  hosts: web
  tasks:
    - name: Create the folders
      file:
        path: "{{ app_root }}/{{ item }}"
        state: directory
        mode: "0755"
      loop: [conf, public]

    - name: Write the configuration
      template:
        src: app.conf.j2
        dest: "{{ app_root }}/conf/app.conf"
        mode: "0644"
      notify: Reload

    - name: Publish the front page
      copy:
        content: "<h1>{{ site_name }}</h1>\n"
        dest: "{{ app_root }}/public/index.html"

    - name: Keep robots out
      lineinfile:
        path: "{{ app_root }}/public/robots.txt"
        line: "Disallow: /"
        create: true

  handlers:
    - name: Reload
      command: touch {{ app_root }}/reloaded
