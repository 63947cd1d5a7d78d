# Prints the fields that read.ts parses. Leaves the path in $located, or fails if nothing is there.
fettle_read_locate() {
  stat_format=$1 located=$2 follows_link=$3 inside=$4
  if [ -n "$inside" ] && [ -d "$located" ]; then located=$located/$inside; printf 'I\0'; fi
  if [ -h "$located" ]; then
    printf T; readlink "$located" || exit; printf '\0'
    [ -n "$follows_link" ] || return 0
    printf L; stat "$stat_format" "$located" || exit; printf '\0'
    # The dot keeps the shell from dropping line breaks at the end of the name.
    resolved=$(readlink -f "$located" && echo .) || return 1
    located=${resolved%??}; printf 'R%s\0' "$located"
  fi
  [ ! -e "$located" ] || return 0
  # Climbs to the nearest ancestor that exists. An empty one is the working directory.
  ancestor=$located
  while case $ancestor in */*) ancestor=${ancestor%/*}; ancestor=${ancestor:-/} ;; *) ancestor= ;; esac
    [ ! -e "${ancestor:-.}" ] && [ -n "${ancestor#/}" ]; do :; done
  printf 'P%s\0' "$ancestor"
  [ ! -g "${ancestor:-.}" ] || printf 'g\0'
  if [ -d "${ancestor:-.}" ]; then [ -x "${ancestor:-.}" ] || printf 'x\0'; else printf 'f\0'; fi
  return 1
}

# Sends at most $1 bytes. Without a limit the content is needed, so a file that cannot be read is an error.
fettle_read_content() {
  [ -f "$located" ] && [ ! -h "$located" ] && { [ -z "$1" ] || [ -r "$located" ]; } || return 0
  printf C; if [ -z "$1" ]; then cat "$located"; else head -c "$1" "$located"; fi || exit; printf '\0'
}

fettle_read_is_readable() { [ -f "$located" ] && [ ! -h "$located" ] && [ -r "$located" ]; }

# ALGORITHM SIZE: with a size, a file of any other size is not summed.
fettle_read_digest() {
  fettle_read_is_readable && { [ -z "$2" ] || [ "$(wc -c <"$located")" -eq "$2" ]; } || return 0
  printf H; (fettle_checksum_exec "$1") <"$located" || exit; printf '\0'
}
