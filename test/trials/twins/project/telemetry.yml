- name: grafana.grafana's logs and traces
  hosts: server
  become: true
  vars:
    loki_version: 3.0.0
    loki_download_url_deb: "{{ mirror }}/loki.deb"
    loki_http_listen_address: 127.0.0.1
    loki_auth_enabled: "{{ revised | bool }}"
    promtail_version: 3.0.0
    promtail_download_url_deb: "{{ mirror }}/promtail.deb"
    promtail_runtime_mode: root
    promtail_clients:
      - url: http://127.0.0.1:3100/loki/api/v1/push
    promtail_scrape_configs:
      - job_name: system
        static_configs:
          - targets: [localhost]
            labels: {job: messages, instance: "{{ ansible_facts['fqdn'] }}", __path__: /var/log/dpkg.log}
    otel_collector_binary_url: "{{ mirror }}/otelcol.tar.gz"
    otel_collector_receivers:
      otlp:
        protocols: {grpc: {endpoint: "127.0.0.1:4317"}, http: null}
    otel_collector_exporters:
      debug: {verbosity: "{{ 'detailed' if revised else 'basic' }}"}
    otel_collector_service:
      pipelines:
        traces: {receivers: [otlp], exporters: [debug]}
  roles:
    - grafana.grafana.loki
    - grafana.grafana.promtail
    - grafana.grafana.opentelemetry_collector
