# shellcheck disable=SC2154
fettle_many_begin() {
  line_break='
'
  for_status= for_content= for_checksum= wants_checksum=
}

# MARK WANTS-CONTENT WANTS-CHECKSUM: puts $located on the lists, and prints the letter that read-many.ts expects.
fettle_many_enlist() {
  case $located in *"$line_break"*) printf %s "$1a"; return ;; esac
  if [ ! -f "$located" ] || [ -h "$located" ]; then printf %s "$1s"; wants_checksum=$wants_checksum,
  # Reading one of the kernel's files may block, use up what it holds, or give something new each time.
  elif [ -n "$2$3" ] && case $located in /proc/* | /sys/*) ;; *) [ ! -r "$located" ] ;; esac; then printf %s "$1a"; return
  else
    [ -z "$2" ] || for_content=$for_content$line_break$located
    printf %s "$1f"; wants_checksum=$wants_checksum$3,
  fi
  for_status=$for_status$line_break$located
}

# STAT-FORMAT LARGEST: prints each status, and lists the files up to that size whose checksum is wanted.
# shellcheck disable=SC2086
fettle_many_stat() {
  [ -n "$for_status" ] || return 0
  largest=$2 separators=$IFS IFS=$line_break; set -f
  statuses=$(exec stat "$1" $for_status) || exit
  printf %s "$statuses"
  set -- $for_status
  for status in $statuses; do
    [ -z "${wants_checksum%%,*}" ] || [ "${status%%/*}" -gt "$largest" ] || for_checksum=$for_checksum$line_break$1
    wants_checksum=${wants_checksum#*,}; shift
  done
  IFS=$separators; set +f
}

# MARK BYTES ALGORITHM. With /dev/null, head names even a lone file.
# shellcheck disable=SC2086
fettle_many_finish() {
  IFS=$line_break; set -f
  [ -z "$for_content" ] || head -c "$2" $for_content /dev/null || exit
  printf %s "$1."
  [ -z "$for_checksum" ] || fettle_checksum_exec "$3" $for_checksum
}
