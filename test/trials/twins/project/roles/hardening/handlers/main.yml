- name: restart ssh
  service: {name: ssh, state: restarted}
- name: reload systemd
  systemd: {daemon_reload: true}
