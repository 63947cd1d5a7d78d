# shellcheck shell=sh disable=SC2154
# Ansible's commands are children of a Python, which mends the locale for them: one that the host lacks, as ssh may
# have sent, gives way to one that it has, and plain C gets UTF-8 characters.

case $LANG$LC_ALL$LC_CTYPE$LC_COLLATE$LC_MESSAGES$LC_MONETARY$LC_NUMERIC$LC_PAPER$LC_TIME in
  '' | C | POSIX)
    if [ -z "$LC_ALL" ] && { [ -d /usr/lib/locale/C.utf8 ] || [ -d /usr/lib/locale/C.UTF-8 ]; }; then
      export LC_CTYPE=C.UTF-8
    fi ;;
  C.UTF-8 | C.UTF-8C.UTF-8) ;;
  *)
    if _f_find_program locale && [ -n "$(exec "$_f_program" 2>&1 >/dev/null </dev/null)" ]; then
      _f_locales=C.utf8
      [ -d /usr/lib/locale/C.utf8 ] || _f_locales=$(exec "$_f_program" -a 2>/dev/null </dev/null)
      case $_f_locales in
        *C.utf8*) LANG=C.utf8 ;;
        *en_US.utf8*) LANG=en_US.utf8 ;;
        *) LANG=C ;;
      esac
      export LANG LC_ALL="$LANG" LC_MESSAGES="$LANG"
    fi ;;
esac
