- name: grafana.grafana's server
  hosts: server
  become: true
  vars:
    grafana_manage_repo: false
    grafana_use_provisioning: true
    grafana_ini:
      security: {admin_user: admin, admin_password: not-a-secret}
      server: {http_addr: 127.0.0.1, http_port: 3000}
      users: {allow_sign_up: "{{ revised | bool }}"}
      auth:
        anonymous: {org_name: Main, org_role: Viewer}
    grafana_datasources:
      - name: Prometheus
        type: prometheus
        access: proxy
        url: http://127.0.0.1:9090
        jsonData: {timeInterval: "{{ '30s' if revised else '15s' }}", tlsSkipVerify: true}
  roles:
    - grafana.grafana.grafana
