# Succeeds if a rule limits how long a command may run, and gives 2 if it cannot tell. Rules that come from a directory
# server cannot be read here, and neither can any by a user other than root.
fettle_sudo_limits_time() {
  for folder in /etc /usr/local/etc; do
    for file in "$folder"/sudoers "$folder"/sudoers.d/*; do [ ! -f "$file" ] || set -- "$@" "$file"; done
  done
  [ $# -gt 0 ] || exit 2
  [ ! -r /etc/nsswitch.conf ] || while read -r line; do
    case $line in sudoers:*ldap* | sudoers:*sss*) grep -qE 'command_timeout|TIMEOUT *=' "$@" || exit 2 ;; esac
  done </etc/nsswitch.conf
  exec grep -qE 'command_timeout|TIMEOUT *=' "$@"
}
