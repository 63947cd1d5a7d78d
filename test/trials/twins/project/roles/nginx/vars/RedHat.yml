__nginx_user: nginx
nginx_vhost_path: /etc/nginx/conf.d
