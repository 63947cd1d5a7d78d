- become_user: "{{ login }}"
  vars:
    account: "{{ users | selectattr('username', 'equalto', login) | first }}"
  block:
    - name: Dotfiles of {{ login }} ({{ position }})
      copy: src=skeleton/ dest={{ getent_passwd[login][4] }}/ directory_mode=0750

    - name: Profile
      blockinfile:
        path: ~/.profile
        block: "{{ account.profile | default('') }}"
        marker: "# {mark} managed for {{ login }}"

    - name: Trust the git server
      known_hosts:
        name: git.{{ domain }}
        key: git.{{ domain }} {{ lookup('file', 'desk.pub').split()[:2] | join(' ') }}
