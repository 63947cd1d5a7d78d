# files.yml explains the labels below /srv/*/www.
- hosts: vm
  gather_facts: false
  vars:
    www: /srv/python/www
  tasks:
    - name: Prepare
      raw: |
        set -e; mkdir -p {{ www }}/ramfs /srv/python/public; cd {{ www }}
        for name in plain bare typed default; do echo old >old-$name; done
        chcon staff_u:object_r:public_content_t:s0:c1 old-*
        mount -t ramfs ramfs ramfs

    - {name: A module makes, write: {path: "{{ www }}/new"}}
    - {name: A module makes with a type, write: {path: "{{ www }}/typed", setype: etc_t}}
    - {name: A module replaces, write: {path: "{{ www }}/old-plain"}}
    - {name: A module replaces and keeps no attributes, write: {path: "{{ www }}/old-bare", keep: false}}
    - {name: A module replaces with a type, write: {path: "{{ www }}/old-typed", setype: etc_t}}
    - {name: A module replaces with defaults, write: {path: "{{ www }}/old-default", setype: _default, selevel: _default}}
    - {name: A module writes where labels are fixed, write: {path: "{{ www }}/ramfs/new", setype: etc_t}}
    - {name: A module refuses an unknown type, write: {path: "{{ www }}/unknown", setype: unknown_t}, ignore_errors: true}

    - {name: seboolean sets, ansible.posix.seboolean: {name: httpd_can_network_connect, state: true}}
    - {name: seboolean finds it right, ansible.posix.seboolean: {name: httpd_can_network_connect, state: true}}
    - {name: A module makes before the rule, write: {path: /srv/python/public/before}}
    - {name: sefcontext adds, community.general.sefcontext: {target: "/srv/python/public(/.*)?", setype: public_content_t}}
    - {name: sefcontext finds it right, community.general.sefcontext: {target: "/srv/python/public(/.*)?", setype: public_content_t}}
    - {name: A module makes after the rule, write: {path: /srv/python/public/after}}
    - {name: copy makes after the rule, copy: {content: new, dest: /srv/python/public/copy}}
