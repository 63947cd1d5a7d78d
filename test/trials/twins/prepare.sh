# shellcheck shell=sh disable=SC2012,SC2016
# Runs on a twin, which has no network. It serves what roles would fetch: a package repository, downloads and git.
set -e
mirror=/run/mirror
mkdir -p $mirror && cd $mirror
ln -s /var/cache/apt/archives debian
export SOURCE_DATE_EPOCH=1700000000

# Stands in for a vendor's package: PACKAGE VERSION [USER SERVICE PROGRAM PORT FOLDER...]
stand_in() {
  tree=$mirror/tree/$1
  mkdir -p "$tree/DEBIAN" "$tree/lib/systemd/system" "$tree/usr/bin"
  printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: none\nDescription: stand-in\n' "$1" "$2" >"$tree/DEBIAN/control"
  # dpkg drops a package that has no file of its own.
  mkdir -p "$tree/usr/share" && : >"$tree/usr/share/$1"
  if [ $# -gt 2 ]; then
    printf '#!/bin/sh\ngetent passwd %s >/dev/null || useradd -rU %s\n' "$3" "$3" >"$tree/DEBIAN/postinst"
    printf '[Service]\nExecStart=/usr/bin/python3 -m http.server -d %s -b 127.0.0.1 %s\n[Install]\nWantedBy=multi-user.target\n' \
      $mirror "$6" >"$tree/lib/systemd/system/$4.service"
    printf '#!/bin/sh\necho %s version %s\n' "$5" "$2" >"$tree/usr/bin/$5"
    chmod 755 "$tree/DEBIAN/postinst" "$tree/usr/bin/$5"
  fi
  deb=$1.deb
  if [ $# -gt 6 ]; then shift 6 && for folder; do mkdir -p "$tree$folder"; done; fi
  dpkg-deb -Znone -b "$tree" "$deb" >/dev/null
  { cat "$tree/DEBIAN/control" && printf 'Filename: ./%s\nSize: %s\nSHA256: %.64s\n\n' "$deb" "$(wc -c <"$deb")" "$(sha256sum "$deb")"; } >>Packages
}

# Debian's packages, as far as they are in apt's cache.
ls debian | sed -n 's/_.*//p' | xargs apt-cache show --no-all-versions |
  awk '/^Package:/ { p = $2 } /^Version:/ { v = $2; sub(":", "%3a", v) } /^Architecture:/ { a = $2 }
    /^Filename:/ { $0 = "Filename: ./debian/" p "_" v "_" a ".deb" } 1' >Packages
stand_in mongodb-org-server 7.0.1 mongodb mongod mongod 27017 /var/log/mongodb
stand_in mongodb-org-mongos 7.0.1
stand_in mongodb-org 7.0.1
stand_in mongodb-org-tools 7.0.1
stand_in mongodb-mongosh-shared-openssl3 2.0.1
stand_in zabbix-agent 7.0.1 zabbix zabbix-agent zabbix_agentd 10050 /etc/zabbix
stand_in zabbix-get 7.0.1
stand_in zabbix-sender 7.0.1
stand_in zabbix-java-gateway 7.0.1 zabbix zabbix-java-gateway zabbix_java 10052 /etc/zabbix
stand_in grafana 11.0.0 grafana grafana-server grafana 3000 /etc/grafana
stand_in tempo 2.4.0 tempo tempo tempo 3200 /etc/tempo
stand_in loki 3.0.0 loki loki loki 3100 /etc/loki
stand_in promtail 3.0.0 promtail promtail promtail 9080 /etc/promtail
stand_in apt-transport-https 2.6.1
stand_in linux-base 4.9
stand_in gnupg2 2.2.40
stand_in libfontconfig 2.14.1
echo "deb [trusted=yes] file:$mirror ./" >/etc/apt/sources.list
apt-get -qq update 2>/dev/null

echo ready >ready
printf '#!/bin/sh\n[ $# = 1 ] && [ "$1" != -v ] && exec sleep infinity\necho otelcol-contrib version 0.90.1\n' >tree/otelcol-contrib
chmod 755 tree/otelcol-contrib
tar -czf otelcol.tar.gz -C tree --mtime=@$SOURCE_DATE_EPOCH otelcol-contrib
systemd-run --quiet --unit=mirror python3 -m http.server -d $mirror -b 127.0.0.1 8000

export GIT_AUTHOR_DATE="@$SOURCE_DATE_EPOCH +0000" GIT_COMMITTER_DATE="@$SOURCE_DATE_EPOCH +0000"
git init -q -b main shop && cd shop
for version in 1.0 1.1; do
  mkdir -p public log
  echo "<h1>Shop $version</h1>" >public/index.html
  echo $version | tee VERSION >log/.keep
  printf 'def app(env, start):\n    start("200 OK", [])\n    return [b"shop %s"]\n' $version >wsgi.py
  echo flask >requirements.txt
  git add . && git -c user.name=test -c user.email=test@example.com commit -qm "Release $version" && git tag v$version
done
git config --system --add safe.directory '*'
git archive --format=zip --prefix=shop-1.1/ -o ../shop.zip HEAD
git archive --format=tar.gz --prefix=shop-1.1/ -o ../shop.tar.gz HEAD
cd .. && sha256sum shop.zip shop.tar.gz >SHA256SUMS

useradd -m -p '*' -s /bin/bash admin
install -D -m 644 /root/.ssh/authorized_keys /home/admin/.ssh/authorized_keys
chown -R admin: /home/admin
echo 'admin ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/admin
