# The policy's default below /srv/*/www is httpd_sys_content_t, but the folder is made as var_t. So a label shows
# whether it is the default, the folder's, or the old file's (public_content_t).
- hosts: vm
  gather_facts: false
  vars:
    www: /srv/files/www
  tasks:
    - name: Prepare
      raw: |
        set -e; mkdir -p {{ www }}/parts /srv/files/ramfs; cd {{ www }}
        for name in copy secret template line block replace ini assemble remote source target unsafe typed validated \
          download saved mode default relabel; do echo old >old-$name; done
        echo a >parts/a; tar -cf old-archive.tar old-copy; chmod 600 old-secret; echo other >odd
        chcon staff_u:object_r:public_content_t:s0:c1 old-*; chcon -t etc_t odd
        for name in replaced followed moved edited download ini; do ln -s old-target link-$name; done
        chcon -h staff_u:object_r:public_content_rw_t:s0 link-*
        ln -s www ../door; mount -t ramfs ramfs ../ramfs
        useradd -m alice
        systemd-run --quiet --unit=files-web busybox httpd -f -p 127.0.0.1:8000 -h /usr/share/base-files

    - {name: copy makes a file, copy: {content: new, dest: "{{ www }}/copy"}}
    - {name: copy finds it right, copy: {content: new, dest: "{{ www }}/copy"}}
    - {name: copy makes a secret, copy: {content: new, dest: "{{ www }}/secret", mode: "0600"}}
    - {name: copy replaces, copy: {content: new, dest: "{{ www }}/old-copy", backup: true}}
    - {name: copy replaces a secret, copy: {content: new, dest: "{{ www }}/old-secret"}}
    - {name: copy validates, copy: {content: new, dest: "{{ www }}/old-validated", validate: test -s %s}}
    - {name: copy may write unsafely, copy: {content: new, dest: "{{ www }}/old-unsafe", unsafe_writes: true}}
    - {name: copy changes only the mode, copy: {content: "old\n", dest: "{{ www }}/old-mode", mode: "0640"}}
    - {name: copy makes with a type, copy: {content: new, dest: "{{ www }}/typed", setype: etc_t}}
    - {name: copy replaces with a type, copy: {content: new, dest: "{{ www }}/old-typed", setype: etc_t, backup: true}}
    - {name: copy replaces with the default type, copy: {content: new, dest: "{{ www }}/old-default", setype: _default}}
    - {name: copy makes parents, copy: {src: name.j2, dest: "{{ www }}/copy-a/b/"}}
    - {name: copy makes parents with a type, copy: {src: name.j2, dest: "{{ www }}/copy-c/d/", setype: etc_t}}
    - {name: copy replaces a link, copy: {content: new, dest: "{{ www }}/link-replaced"}}
    - {name: copy follows a link, copy: {content: new, dest: "{{ www }}/link-followed", follow: true}}
    - {name: copy goes through a linked folder, copy: {content: new, dest: /srv/files/door/copy-through}}
    - {name: copy leaves a file, copy: {content: new, dest: "{{ www }}/old-source", force: false}}
    - {name: copy makes from the host, copy: {src: "{{ www }}/old-source", dest: "{{ www }}/remote", remote_src: true}}
    - {name: copy replaces from the host, copy: {src: "{{ www }}/odd", dest: "{{ www }}/old-remote", remote_src: true}}
    - name: copy leaves a file of the host
      copy: {src: "{{ www }}/copy", dest: "{{ www }}/old-source", remote_src: true, force: false}
    - {name: copy writes where labels are fixed, copy: {content: new, dest: /srv/files/ramfs/copy, setype: etc_t}}
    - {name: copy writes as a user, copy: {content: new, dest: /home/alice/copy}, become: true, become_user: alice}
    - {name: template makes, template: {src: files/name.j2, dest: "{{ www }}/template", selevel: "s0:c2"}}
    - {name: template replaces, template: {src: files/name.j2, dest: "{{ www }}/old-template"}}
    - {name: assemble makes, assemble: {src: "{{ www }}/parts", dest: "{{ www }}/assemble"}}
    - {name: assemble replaces, assemble: {src: parts, dest: "{{ www }}/old-assemble", remote_src: false}}

    - {name: lineinfile edits /etc/hosts, lineinfile: {path: /etc/hosts, line: 10.0.0.1 other}}
    - {name: stat reads /etc/hosts, stat: {path: /etc/hosts, get_selinux_context: true, get_mime: false}}
    - {name: lineinfile edits, lineinfile: {path: "{{ www }}/old-line", line: new, backup: true}}
    - {name: lineinfile edits through a link, lineinfile: {path: "{{ www }}/link-edited", line: edited}}
    - {name: lineinfile makes, lineinfile: {path: "{{ www }}/line-a/b/line", line: new, create: true}}
    - {name: lineinfile goes through a linked folder, lineinfile: {path: /srv/files/door/line-through, line: new, create: true}}
    - {name: blockinfile edits, blockinfile: {path: "{{ www }}/old-block", block: new, backup: true}}
    - {name: blockinfile makes, blockinfile: {path: "{{ www }}/block", block: new, create: true, seuser: staff_u}}
    - {name: blockinfile goes through a linked folder, blockinfile: {path: /srv/files/door/block-through, block: new, create: true}}
    - {name: replace edits, replace: {path: "{{ www }}/old-replace", regexp: old, replace: new}}
    - {name: ini_file edits, community.general.ini_file: {path: "{{ www }}/old-ini", section: a, option: b, value: c}}
    - {name: ini_file makes, community.general.ini_file: {path: "{{ www }}/ini-a/ini", section: a, option: b, value: c}}
    - {name: ini_file replaces a link, community.general.ini_file: {path: "{{ www }}/link-ini", section: a, option: b, value: c}}
    - name: ini_file goes through a linked folder
      community.general.ini_file: {path: /srv/files/door/ini-through, section: a, option: b, value: c}

    - {name: file makes folders, file: {path: "{{ www }}/folder-a/b", state: directory}}
    - {name: file makes folders with a type, file: {path: "{{ www }}/folder-c/d", state: directory, setype: etc_t}}
    - {name: file makes folders with the default type, file: {path: "{{ www }}/folder-e/f", state: directory, setype: _default}}
    - {name: file finds a folder right, file: {path: "{{ www }}/folder-e/f", state: directory, setype: _default}}
    - {name: file makes .ssh, file: {path: /home/alice/.ssh, state: directory, owner: alice}}
    - {name: file touches, file: {path: "{{ www }}/touched", state: touch}}
    - {name: file touches with a label, file: {path: "{{ www }}/touched-typed", state: touch, seuser: _default, setype: etc_t}}
    - {name: file relabels, file: {path: "{{ www }}/old-relabel", setype: etc_t, selevel: _default}}
    - {name: file relabels a tree, file: {path: "{{ www }}/parts", recurse: true, setype: _default}}
    - {name: file links, file: {path: "{{ www }}/link", src: old-source, state: link}}
    - {name: file finds a link right, file: {path: "{{ www }}/link", src: old-source, state: link}}
    - {name: file moves a link, file: {path: "{{ www }}/link-moved", src: old-source, state: link}}
    - {name: file labels a new link, file: {path: "{{ www }}/link-typed", src: old-source, state: link, follow: false, setype: etc_t}}
    - {name: file labels through a new link, file: {path: "{{ www }}/link-through", src: touched, state: link, setype: etc_t}}
    - {name: file makes a hard link, file: {path: "{{ www }}/hard", src: "{{ www }}/old-source", state: hard}}
    - {name: file refuses a folder, file: {path: "{{ www }}/parts", state: file}, ignore_errors: true}
    - {name: file refuses an unknown type, file: {path: "{{ www }}/copy", setype: unknown_t}, ignore_errors: true}
    - {name: tempfile makes, tempfile: {path: "{{ www }}", prefix: temporary.}}
    - {name: stat reads a label, stat: {path: "{{ www }}/old-source", get_selinux_context: true, get_mime: false}}
    - {name: wait_for finds a file, wait_for: {path: "{{ www }}/old-source"}}

    - {name: get_url makes, get_url: {url: "http://127.0.0.1:8000/motd", dest: "{{ www }}/download"}}
    - {name: get_url finds it right, get_url: {url: "http://127.0.0.1:8000/motd", dest: "{{ www }}/download"}}
    - {name: get_url replaces, get_url: {url: "http://127.0.0.1:8000/motd", dest: "{{ www }}/old-download", force: true, backup: true}}
    - {name: get_url replaces a link, get_url: {url: "http://127.0.0.1:8000/motd", dest: "{{ www }}/link-download", force: true}}
    - {name: uri makes, uri: {url: "http://127.0.0.1:8000/motd", dest: "{{ www }}/saved"}}
    - {name: uri replaces, uri: {url: "http://127.0.0.1:8000/motd", dest: "{{ www }}/old-saved", force: true}}
    - {name: archive makes, community.general.archive: {path: "{{ www }}/parts", dest: "{{ www }}/archive.tar", format: tar}}
    - {name: archive replaces, community.general.archive: {path: "{{ www }}/parts", dest: "{{ www }}/old-archive.tar", format: tar}}
