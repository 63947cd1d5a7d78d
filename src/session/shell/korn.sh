# shellcheck disable=SC3040
# Makes mksh and OpenBSD's sh behave as other shells do. The session runs it; code for any other `sh` starts with it.
# Without the options, mksh reads 0755 as decimal, and hides from programs what `exec` has opened.
# Their printf is a program, whose arguments every user can read, so plain text is printed by the builtin.
case ${KSH_VERSION-} in *KSH*)
  set -o posix -o sh
  printf() {
    case $1 in
      %s) shift; for _f_word do print -rn -- "$_f_word" || return; done ;;
      '%s\n') shift; [ $# -gt 0 ] || print; for _f_word do print -r -- "$_f_word" || return; done ;;
      *) command printf "$@" ;;
    esac
  }
esac
