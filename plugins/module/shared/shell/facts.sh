# shellcheck disable=SC2154
# Outputs for a survey, which gives them `have` and `section`: see src/toolkit/survey.ts.

# The host's clock, then its zone in January and in July, one of which is the daylight saving zone. BSD's date has -j.
fettle_facts_clock() {
  now=$(date '+%Y %m %d %H %M %S %A %w %W %s %z %N %Z'); echo "$now"
  case $now in *' UTC') return ;; esac
  for month in 01 07; do
    day=${now%% *}-$month-01
    date -d "$day 12:00" '+%z %Z' || date -j -f %Y-%m-%d "$day" '+%z %Z'
  done
}

# Prints the release, version, machine and node name, and leaves the last in $node. Recent Linux needs no fork for it.
fettle_facts_uname() {
  if [ -r /proc/sys/kernel/arch ]; then
    for field in osrelease version arch hostname; do read -r node </proc/sys/kernel/$field; printf '%s\n' "$node"; done
  else
    uname -r; uname -v; uname -m; node=$(uname -n); printf '%s\n' "$node"
  fi
}

# Prints the hosts entry of $node's address, by a forward and a reverse lookup.
# shellcheck disable=SC2046
fettle_facts_reverse_lookup() {
  fettle_facts_from_hosts_file && return
  set -- $(getent ahosts "$node" || getent hosts "$node"); [ $# -gt 0 ] && getent hosts "$1"
}

# When a short /etc/hosts comes first and lists the name once, the shell can give the resolver's answer itself.
fettle_facts_from_hosts_file() {
  while read -r database source _; do [ "$database" = hosts: ] && break; done </etc/nsswitch.conf
  [ "$source" = files ] || return
  found= count=0
  while read -r address names; do
    [ $((count += 1)) -lt 100 ] || return
    case $address in '#'*) continue ;; esac
    for name in ${names%%#*}; do [ "$name" = "$node" ] && found=$found${found:+ }$address; done
  done </etc/hosts
  while read -r address names; do
    [ -n "$found" ] && [ "$address" = "$found" ] && printf '%s %s\n' "$address" "${names%%#*}" && return
  done </etc/hosts
  return 1
}

fettle_facts_lvm() {
  [ -w /etc/lvm ] && have vgs || return
  report() { section "$1"; "$1" --noheadings --nosuffix --units g --separator , -o "$2"; }
  report vgs vg_name,vg_size,vg_free,lv_count,pv_count
  report lvs lv_name,lv_size,vg_name
  report pvs pv_name,pv_size,pv_free,vg_name
}

# Only root can see process 1's root. Others go by the inode number that the file system gives its top folder.
# shellcheck disable=SC2046
fettle_facts_chroot() {
  if [ -n "$debian_chroot" ]; then echo yes
  elif [ -d /proc/1/root/. ]; then [ / -ef /proc/1/root/. ] || echo yes
  else set -- $(ls -di /); [ "$1" = 2 ] || case $1:$(stat -f -c %T /) in 256:btrfs | 128:xfs) ;; *) echo yes ;; esac
  fi
}

# One stat measures the local file systems. Each remote one gets its own, in parallel, since a dead server hangs it.
# The kernel writes odd characters of a folder as octal escapes, which only printf's format decodes.
# shellcheck disable=SC1003,SC2059
fettle_facts_mount_sizes() {
  format=$1 seconds=$2; set --
  while read -r device folder type _; do
    case $device in /* | '\'* | *:/*) ;; *) continue ;; esac
    case $folder in *'\012'*) continue ;; *'\'*) folder=$(printf "$(printf %s "$folder" | sed s/%/%%/g)") ;; esac
    case $type in
      nfs* | cifs | smb* | ceph | 9p | lustre | fuse.*) timeout -s KILL "$seconds" stat -f -c "$format" "$folder" & ;;
      *) set -- "$@" "$folder" ;;
    esac
  done </proc/mounts
  [ $# = 0 ] || stat -f -c "$format" "$@"
  wait
}

# Takes an IPv4 and an IPv6 address to find routes to. iproute2 answers all in one process; BusyBox has no batch mode.
fettle_facts_ip() {
  answers=$(exec ip -o -force -batch - <<EOF
addr show
route get $1
route get $2
route show table all type local
EOF
  )
  case $answers in *inet*) printf '%s\n' "$answers"; return ;; esac
  ip -o addr show; ip route get "$1"; ip -6 route get "$2"; ip -4 route show table local; ip -6 route show table local
}

fettle_facts_ethtool() {
  have ethtool && for path in /sys/class/net/*/; do
    name=${path%/}; name=${name##*/}
    section "features $name"; ethtool -k "$name"; section "timestamping $name"; ethtool -T "$name"
  done
}

# Both halves mostly wait for other processes, so a pipe runs them side by side.
fettle_facts_services() {
  fettle_facts_init_scripts | { units=$(fettle_facts_systemd_units); cat; section systemd; printf '%s\n' "$units"; }
}

# Unit files that are not loaded are asked about together, in the order in which they were listed. A pattern takes half
# the time of `--type`, with which the manager works out the state of every other kind of unit file too.
fettle_facts_systemd_units() {
  [ -d /run/systemd/system ] || return 0
  list() { systemctl "$1" --all --no-legend --no-pager --plain --full '*.service'; }
  units=$(list list-units) || section unanswered; printf '%s\n' "$units"
  section unit-files; files=$(list list-unit-files); printf '%s\n' "$files"
  section unloaded; set -f --; IFS='
'
  for line in $files; do
    unit=${line%% *}
    case $unit in *@.service) continue ;; esac
    case "$IFS$units" in *"$IFS$unit "*) ;; *) set -- "$@" "$unit"; printf '%s\n' "$unit" ;; esac
  done
  unset IFS; set +f
  section activity; [ $# = 0 ] || systemctl is-active -- "$@"
}

fettle_facts_init_scripts() {
  if have rc-status; then
    section openrc; rc-status --all --nocolor; section levels; rc-update show -v
  elif have chkconfig; then
    section chkconfig
    chkconfig --list | while read -r name levels; do
      [ -x "/etc/init.d/$name" ] || continue
      service "$name" status </dev/null >/dev/null; printf '%s\n' "$name $? $levels"
    done
  elif [ -d /etc/init.d ] && have service; then
    section sysv; service --status-all
  fi
}
