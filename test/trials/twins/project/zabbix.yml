- name: community.zabbix's roles
  hosts: server
  vars:
    zabbix_manage_repo: false
    zabbix_agent_server: monitor.{{ domain }}
    zabbix_agent_serveractive: "{{ zabbix_agent_server }}"
    zabbix_agent_timeout: "{{ 10 if revised else 3 }}"
    zabbix_agent_tlspsk_auto: true
    zabbix_agent_tlspsk_secret: 0123456789abcdef0123456789abcdef
    zabbix_agent_tlspskidentity: server-psk
    zabbix_agent_userparameters:
      - name: mysql
  roles:
    - community.zabbix.zabbix_agent
    - community.zabbix.zabbix_javagateway
