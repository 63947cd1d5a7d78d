# In the style of 2014.
- hosts: server
  user: admin
  become: True
  gather_facts: yes
  vars:
    docroot: /var/www/legacy
    mods: [ rewrite, headers, expires ]
    sites:
      blog: { port: 80, aliases: [ news, journal ] }
      wiki: { port: 80, aliases: [] }
  tasks:
  - name: install apache
    action: apt pkg={{item}} state=present force=yes
    with_items:
     - apache2
     - rsync
    when: ansible_os_family == "Debian"
  - name: install httpd
    yum: name=httpd state=installed
    when: ansible_os_family == 'RedHat'
  - name: enable modules
    command: a2enmod {{ item }} creates=/etc/apache2/mods-enabled/{{ item }}.load
    with_items: '{{mods}}'
    notify:
    - restart apache
  - apache2_module: name=status state={{ 'present' if revised else 'absent' }}
    ignore_errors: yes
    notify: restart apache
  - name: disable default site
    shell: a2dissite 000-default
    register: result
    changed_when: "'already disabled' not in result.stdout"
  - name: docroots
    file: >
      dest={{ docroot }}/{{ item.key }}
      state=directory
      owner=www-data group=www-data
      mode=755
    with_dict: "{{ sites }}"
  - name: vhosts
    template: src=templates/apache-site.j2
              dest=/etc/apache2/sites-available/{{item.key}}.conf
    with_dict: "{{sites}}"
    notify: restart apache
  - file: src=../sites-available/{{item}}.conf dest=/etc/apache2/sites-enabled/{{item}}.conf state=link force=yes follow=no
    with_items: "{{ sites.keys() | list }}"
  - lineinfile: "dest=/etc/apache2/conf-available/security.conf regexp='^ServerTokens ' line='ServerTokens {{ \"Prod\" if revised else \"Minor\" }}' state=present"
    ignore_errors: yes
    notify: restart apache
  - lineinfile: dest=/etc/apache2/conf-enabled/name.conf line="ServerName {{ ansible_fqdn }}\nTraceEnable Off" create=yes regexp="^TraceEnable"
    when: result.changed
  - name: pages
    copy: src={{ item }} dest={{ docroot }}/blog/ mode=0644
    with_fileglob:
      - files/site/index.*
  # Not with synchronize: Ansible's takes a host at 127.0.0.1 for the controller, and writes there.
  - name: the rest of the site
    copy: src=files/site/ dest={{ docroot }}/wiki/
    when: not ansible_check_mode
  - name: numbered pages
    copy: content="page {{ item }}\n" dest={{ docroot }}/blog/{{ item }}.txt
    with_sequence: start=1 end=5 stride=2 format=p%02d
  - script: files/census.sh {{ docroot }} "two words"
    register: census
    changed_when: False
  - debug: msg="{{ census.stdout_lines | default([]) | map('trim') | join(' / ') }}"
  - name: robots
    assemble: src=files/robots dest={{ docroot }}/blog/robots.txt remote_src=False delimiter='# --'
    when: revised|bool or not ansible_check_mode
  - service: name=apache2 state=started enabled=yes
    ignore_errors: true
  - fetch: src=/etc/apache2/ports.conf dest=fetched/{{ inventory_hostname }}- flat=yes fail_on_missing=no
  handlers:
  - name: restart apache
    action: service name=apache2 state=restarted
    ignore_errors: yes
