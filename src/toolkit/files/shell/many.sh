# shellcheck disable=SC2154
fettle_many_begin() {
  line_break='
'
  for_status= for_content= for_checksum=
}

# MARK WANTS-CONTENT WANTS-CHECKSUM: puts $located on the lists, and prints the letter that read-many.ts expects.
fettle_many_enlist() {
  case $located in *"$line_break"*) printf %s "$1a"; return ;; esac
  if [ ! -f "$located" ] || [ -h "$located" ]; then printf %s "$1s"
  elif [ -n "$2$3" ] && [ ! -r "$located" ]; then printf %s "$1a"; return
  else
    [ -z "$2" ] || for_content=$for_content$line_break$located
    [ -z "$3" ] || for_checksum=$for_checksum$line_break$located
    printf %s "$1f"
  fi
  for_status=$for_status$line_break$located
}

# MARK BYTES STAT-FORMAT. With /dev/null, head names even a lone file.
# shellcheck disable=SC2086
fettle_many_finish() {
  IFS=$line_break; set -f
  [ -z "$for_content" ] || head -c "$2" $for_content /dev/null || exit
  printf %s "$1."
  [ -z "$for_checksum" ] || (fettle_checksum_exec sha1 $for_checksum) || exit
  printf %s "$1."
  [ -z "$for_status" ] || exec stat "$3" $for_status
}
