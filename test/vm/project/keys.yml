# files.yml explains the labels below /srv/*/www.
- hosts: vm
  gather_facts: false
  vars:
    www: /srv/keys/www
  tasks:
    - name: Prepare
      raw: |
        set -e; mkdir -p {{ www }}; cd {{ www }}
        useradd -m kim; ssh-keygen -q -t ed25519 -N '' -f ~kim/key; chown kim ~kim/key*
        gpg --no-default-keyring --keyring /usr/share/keyrings/debian-archive-bookworm-stable.gpg --export --armor >key.asc
        echo old | tee plain old-plain.gz >/dev/null
        chcon staff_u:object_r:public_content_t:s0:c1 old-* ~kim/key; chcon -t public_content_rw_t ~kim/key.pub

    - {name: user replaces a key, user: {name: kim, generate_ssh_key: true, ssh_key_type: ed25519, ssh_key_file: key, force: true}}
    - name: deb822_repository fetches a key
      deb822_repository: {name: signed, uris: "file:/signed", suites: ./, signed_by: "file://{{ www }}/key.asc"}
    - {name: archive compresses a file, community.general.archive: {path: "{{ www }}/plain"}}
    - {name: archive compresses over a file, community.general.archive: {path: "{{ www }}/plain", dest: "{{ www }}/old-plain.gz"}}
    - {name: assemble makes from the controller, assemble: {src: parts, dest: "{{ www }}/assembled", remote_src: false}}
