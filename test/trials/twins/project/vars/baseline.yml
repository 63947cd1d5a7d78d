tools: [logrotate, tree, python3-debian, gnupg]
kernel:
  net.ipv4.tcp_syncookies: true
  net.ipv4.ip_local_port_range: 20000 60000
  net.core.somaxconn: "{{ 2048 if revised else 1024 }}"
jobs:
  - {name: trim, job: "fstrim -a >/dev/null 2>&1", special: yearly, disabled: "{{ revised }}"}
  - {name: report, job: "df -h | logger", minute: "*/15", weekday: 1-5, state: "{{ 'absent' if revised else 'present' }}"}
rotation: &rotation
  options: [weekly, rotate 4, compress, missingok]
rotations:
  - <<: *rotation
    name: shop
    paths: [/var/log/shop/*.log, /var/log/shop worker.log]
    scripts:
      postrotate: |
        systemctl reload shop
        logger rotated
  - {<<: *rotation, name: batch, paths: [/var/log/batch.log]}
