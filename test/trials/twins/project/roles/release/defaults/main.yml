release_user: shop
release_root: /srv/{{ release_user }}
release_keep: 1
release_shared: [log, public/uploads]
