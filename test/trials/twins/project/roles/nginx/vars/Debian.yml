__nginx_user: www-data
nginx_vhost_path: /etc/nginx/sites-enabled
