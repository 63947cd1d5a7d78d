import { shellFile } from 'fettle/internal';
import { type Command, type Script, sh, textToBytes } from 'fettle/plugin';

/** For shell code that may start a daemon or hang. It cannot call shell functions. */
export function supervised(script: Script): Command {
  return { argv: ['/bin/sh', '-c', `${shellFile('korn')}PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin\n${script}`] };
}

/** For code that may hold a secret: it is the shell's input and not an argument. */
export function supervisedPrivately(script: Script): Command {
  return { ...supervised(sh`eval "$(cat)"`), stdin: textToBytes(String(script)) };
}
