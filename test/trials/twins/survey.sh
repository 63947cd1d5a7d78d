# shellcheck shell=sh
# Runs on a twin. Prints what changed since the last time: files with their attributes and content, units and packages.
mkdir -p /run/survey && cd /run/survey && touch state sums
everything() {
  find / -xdev \( -path /var/log/journal -o -path /var/cache -o -path /var/lib/apt -o -path /var/lib/dpkg \
    -o -path /var/lib/systemd -o -path '/var/lib/postgresql/*/main/*' -o -name 'systemd-private-*' -o -name __pycache__ \
    -o -name .ansible -o -name .cache -o -path '*/.git/*' \) -prune -o "$@"
}
{
  everything -printf '%p %y %m %u:%g %l\n'
  systemctl list-units --type=service,timer,mount --state=active,failed --plain --no-legend |
    awk '$1 !~ /^(user|run-|systemd-)/ { print "unit", $1, $3 }'
  apt-mark showmanual | sed 's/^/wanted /'
  dpkg --get-selections
} | LC_ALL=C sort >state.new
everything -type f ! -path '/var/log/*' ! -path '/usr/share/*' ! -path '/usr/lib/*' -exec cksum {} + | LC_ALL=C sort >sums.new
if [ -s state ]; then
  diff state state.new | grep '^[<>]'
  LC_ALL=C comm -13 sums sums.new | cut -d ' ' -f 3- | LC_ALL=C sort >written
  # Packages' and libraries' own files are many, so only their checksums are shown.
  grep -E '^/usr/s?bin/|/site-packages/' written | xargs -rd '\n' cksum
  grep -vE '^/usr/s?bin/|/site-packages/' written | xargs -rd '\n' grep -IH ''
fi
mv state.new state && mv sums.new sums
