- name: DNS and mail
  hosts: server
  become: true
  vars:
    zones:
      - name: "{{ domain }}"
        networks: [192.0.2.0/24]
        mx: [{host: mail, preference: 10}]
        hosts:
          - {name: ns1, ip: 192.0.2.2, ipv6: "2001:db8:0::2"}
          - {name: mail, ip: 192.0.2.25, aliases: [smtp, imap]}
          - {name: www, ip: "192.0.2.{{ 81 if revised else 80 }}", aliases: [shop]}
        text: {"@": "v=spf1 mx -all", key._domainkey: "v=DKIM1; p={{ ('k' * 300) | b64encode }}"}
    postfix:
      myhostname: mail.{{ domain }}
      inet_interfaces: loopback-only
      inet_protocols: ipv4
      mynetworks: "{{ ['127.0.0.0/8'] + zones | map(attribute='networks') | flatten }}"
      message_size_limit: "{{ (20 if revised else 10) * 1024 ** 2 }}"
    aliases: {root: "ops@{{ domain }}", abuse: root}
  tasks:
    - name: Answer the installer
      debconf: {name: postfix, question: "postfix/{{ item.q }}", value: "{{ item.v }}", vtype: "{{ item.t }}"}
      loop:
        - {q: main_mailer_type, v: Local only, t: select}
        - {q: mailname, v: "{{ domain }}", t: string}
    - apt: {name: [postfix, bind9], install_recommends: false, policy_rc_d: 101}
      register: installed
    - meta: end_host
      when: installed is changed and ansible_check_mode
    - name: Zone files
      template: {src: zone.j2, dest: "/etc/bind/db.{{ item.name }}", group: bind, validate: "named-checkzone {{ item.name }} %s"}
      loop: "{{ zones }}"
      loop_control: {label: "{{ item.name }}"}
    - name: Declare the zones
      blockinfile:
        path: /etc/bind/named.conf.local
        marker: // {mark} {{ item }}
        insertafter: ^// Do any local
        block: |-
          zone "{{ item }}" {
          	type master;
          	file "/etc/bind/db.{{ item }}";
          };
      loop: "{{ zones | map(attribute='name') }}"
    - name: Read Postfix's settings
      command: postconf -n
      register: postconf
      changed_when: false
      check_mode: false
    - name: Change those that differ
      command: postconf -e {{ (item.key ~ '=' ~ wanted) | quote }}
      vars:
        wanted: "{{ item.value if item.value is string or item.value is number else item.value | join(' ') }}"
        present: "{{ dict(postconf.stdout | regex_findall('(?m)^(\\w+) = ?(.*)$')) }}"
      when: present.get(item.key) != wanted | string
      loop: "{{ postfix | dict2items }}"
    - lineinfile: {path: /etc/aliases, regexp: "^{{ item.key | regex_escape }}:", line: "{{ item.key }}: {{ item.value }}"}
      with_dict: "{{ aliases }}"
      notify: new aliases
    - name: A private key
      community.crypto.openssl_privatekey: {path: /run/mail.key, type: Ed25519}
      diff: false
      ignore_errors: true
  handlers:
    - name: new aliases
      command: newaliases
