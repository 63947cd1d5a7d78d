# Sums the files that follow the algorithm, or standard input. It replaces the shell that calls it, which saves a fork.
fettle_checksum_exec() {
  algorithm=$1; shift
  command -v "${algorithm}sum" >/dev/null && exec "${algorithm}sum" "$@"
  command -v "$algorithm" >/dev/null && exec "$algorithm" -r "$@"
  command -v openssl >/dev/null && exec openssl dgst "-$algorithm" -r "$@"
  echo "the host has neither ${algorithm}sum nor openssl" >&2; exit 127
}

# Opening a pipe or a device could block, so if there is one, each regular file is taken alone.
fettle_checksum_files() {
  algorithm=$1; shift
  for path; do
    [ -f "$path" ] || [ ! -e "$path" ] || [ -d "$path" ] && continue
    for file; do [ ! -f "$file" ] || (fettle_checksum_exec "$algorithm" "$file"); done
    return
  done
  (fettle_checksum_exec "$algorithm" "$@")
}
