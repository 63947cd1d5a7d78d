# files.yml explains the labels below /srv/*/www.
- hosts: vm
  gather_facts: false
  vars:
    www: /srv/trees/www
  tasks:
    - name: Prepare
      raw: |
        set -e; mkdir -p {{ www }}; cd {{ www }}
        mkdir -p source/sub old backed old-remote tar tar-typed zip; echo a >source/a; echo b >source/sub/b; ln -s a source/link
        head -c 2000000 /dev/zero >source/large
        for name in old/kept backed/kept old-remote/a tar/a zip/a; do echo older >$name; done
        tar -cf source.tar -C source a sub link; (cd source; zip -qr ../source.zip a sub)
        git init -q -b main repository; echo a >repository/a; git -C repository add a
        git -C repository -c user.name=a -c user.email=a@example.org commit -qm a
        chcon -R staff_u:object_r:public_content_t:s0:c1 source old/kept backed/kept old-remote/a tar/a zip/a
        chcon -R -t public_content_rw_t source/a source/sub
        useradd -m bob

    - {name: copy makes a tree, copy: {src: tree, dest: "{{ www }}/new", local_follow: false}}
    - {name: copy goes into a tree, copy: {src: tree/, dest: "{{ www }}/old"}}
    - {name: copy makes a tree with a type, copy: {src: tree/, dest: "{{ www }}/typed", setype: etc_t, local_follow: false}}
    - {name: copy finds a tree right, copy: {src: tree/, dest: "{{ www }}/typed", setype: etc_t, local_follow: false}}
    - {name: copy goes into a tree with backups, copy: {src: tree/, dest: "{{ www }}/backed", backup: true, setype: _default}}
    - {name: copy goes into a home, copy: {src: home/, dest: /home/bob}}
    - {name: copy makes a tree from the host, copy: {src: "{{ www }}/source", dest: "{{ www }}/remote", remote_src: true}}
    - name: copy goes into a tree from the host
      copy: {src: "{{ www }}/source/", dest: "{{ www }}/old-remote", remote_src: true, local_follow: false}
    - name: copy makes a tree from the host with a type
      copy: {src: "{{ www }}/source/", dest: "{{ www }}/remote-typed", remote_src: true, setype: etc_t}
    - {name: unarchive unpacks a tar, unarchive: {src: "{{ www }}/source.tar", dest: "{{ www }}/tar", remote_src: true}}
    - name: unarchive unpacks with a type
      unarchive: {src: "{{ www }}/source.tar", dest: "{{ www }}/tar-typed", remote_src: true, setype: etc_t}
    - {name: unarchive unpacks a zip, unarchive: {src: "{{ www }}/source.zip", dest: "{{ www }}/zip", remote_src: true}}
    - {name: synchronize sends, ansible.posix.synchronize: {src: tree/, dest: "{{ www }}/synchronized", use_ssh_args: true}}
    - {name: git clones and packs, git: {repo: "{{ www }}/repository", dest: "{{ www }}/clone", archive: "{{ www }}/clone.tar"}}
