nginx_worker_processes: "{{ ansible_processor_vcpus | default(ansible_processor_count) }}"
nginx_worker_connections: "{{ 2048 if revised else 1024 }}"
nginx_log_format: |-
  '$remote_addr - $remote_user [$time_local] "$request" '
  '$status $body_bytes_sent "$http_referer"'
nginx_http:
  sendfile: true
  tcp_nopush: on
  server_tokens: no
  keepalive_timeout: 65
  client_max_body_size: "{{ '64M' | human_to_bytes }}"
  gzip_types: [text/css, application/json, image/svg+xml]
nginx_upstreams: []
nginx_vhosts: []
