# Succeeds if the path is on a file system whose files all have the SELinux label of the mount.
fettle_label_is_fixed() {
  case $(stat -f -c %T "$1" 2>/dev/null) in fuse* | nfs* | vboxsf | ramfs | v9fs | msdos) ;; *) return 1 ;; esac
}

# LETTERS LABEL PATH...: sets the parts of the label that the letters name. The last part, the level, may hold colons.
fettle_label_take() {
  letters=$1 rest=$2:; shift 2
  case $rest in *:*:*:*) ;; *) return 0 ;; esac
  set -- -- "$@"
  for letter in u r t l; do
    if [ "$letter" = l ]; then part=${rest%:}; else part=${rest%%:*} rest=${rest#*:}; fi
    case $letters in *"$letter"*) [ -z "$part" ] || set -- "-$letter" "$part" "$@" ;; esac
  done
  [ "$1" = -- ] || said=$(chcon -h "$@" 2>&1) ||
    case $said in *'Operation not supported') ;; *) printf '%s\n' "$said" >&2; return 1 ;; esac
}

# LETTERS PATH...: reads a label for each path. Neighbours with the same label share one chcon.
fettle_label_take_each() {
  wanted_letters=$1 shared_label=; shift
  for labelled; do
    read -r label || { printf 'cannot look up the SELinux label for %s\n' "$labelled" >&2; return 1; }
    [ "$label" = "$shared_label" ] ||
      { fettle_label_take "$wanted_letters" "$shared_label" "$@" || return; shared_label=$label; set --; }
    set -- "$@" "$labelled"
  done
  fettle_label_take "$wanted_letters" "$shared_label" "$@"
}

fettle_label_like_parent() {
  for labelled; do fettle_label_take t "$(stat -c %C "$labelled/..")" "$labelled" 2>/dev/null || :; done
}
