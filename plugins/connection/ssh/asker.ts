import { type Script, sh } from 'fettle/plugin';

/**
 * In an askpass program, tests whether the ssh that asks has this among its arguments. The ssh for a jump host inherits
 * the program but not the arguments, and must not be given the password of the host behind it.
 */
export const askerHas = (argument: string): Script =>
  sh`{ cat "/proc/$PPID/cmdline" || ps -ww -o args= -p "$PPID"; } 2>/dev/null | grep -qF -e ${argument}`;
