- name: Web server
  hosts: server
  become: true
  roles:
    - role: nginx
      nginx_upstreams:
        - name: shop
          strategy: least_conn
          servers: ["127.0.0.1:8000", {address: "127.0.0.1:8001", backup: true}]
      nginx_vhosts:
        - server_name: "shop.{{ domain }} www.shop.{{ domain }}"
          root: /var/www/shop
          redirect_from: [old.example.com]
          locations:
            /: {try_files: $uri $uri/ =404}
            /api/:
              proxy_pass: http://shop/
              proxy_set_header: [Host $host, X-Real-IP $remote_addr]
          extra: |
            error_page 404 /404.html;
            location ~ /\. {
                deny all;
            }
        - server_name: "admin.{{ domain }}"
          listen: 8443
          root: /var/www/admin
          state: "{{ revised | ternary('absent', 'present') }}"
          users: {ana: first-password, bo: second-password}
  post_tasks:
    - name: The site answers
      ansible.builtin.uri:
        url: http://127.0.0.1/
        headers: {Host: "shop.{{ domain }}"}
        return_content: true
      register: page
      failed_when: "'Welcome' not in page.content"
      when: not ansible_check_mode
    - name: The admin site wants a password
      ansible.builtin.uri:
        url: http://127.0.0.1:8443/
        url_username: "{{ item.user | default(omit) }}"
        url_password: "{{ item.password | default(omit) }}"
        status_code: "{{ item.status }}"
      loop: [{status: 401}, {user: ana, password: first-password, status: 200}]
      loop_control: {label: "{{ item.status }}"}
      when: not revised
