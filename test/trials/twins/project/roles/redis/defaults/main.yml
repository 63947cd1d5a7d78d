redis_base:
  bind: 127.0.0.1
  port: "{{ redis_port }}"
  dir: /var/lib/redis
  dbfilename: "{{ redis_name }}.rdb"
  save: [900 1, 300 10]
  appendonly: false
