import { basename } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };

// A short flag may come last in a cluster of flags that take no value, as in `-bm ping`.
const MODULE_FLAG = /^(-[bkKCDJov]*[ma]|--module-name|--args)/;
const URL_FLAG = /^(-[fkKJov]*U|--url)/;

const isCommand = (name: string) => Object.hasOwn(manifest.bin, name.replace(/^ansible/, 'fettle'));

/** Hosts are called "vault" and "config" too. Of the other commands, only pull has a module, and it needs a URL. */
function isAdHoc(args: readonly string[]): boolean {
  return args.some((word) => MODULE_FLAG.test(word)) && !args.some((word) => URL_FLAG.test(word));
}

/** The name of the command that is meant, and then its arguments. A file of an unknown name is `fettle`. */
export function commandLineOf(path: string, args: readonly string[]): string[] {
  const name = isCommand(basename(path)) ? basename(path) : 'fettle';
  const [word = '', ...rest] = args;
  if (word === '--complete') return [name, word, ...beingCompleted(rest)];
  const namesCommand = name === 'fettle' && isCommand(`fettle-${word}`) && !isAdHoc(rest);
  return namesCommand ? [`fettle-${word}`, ...rest] : [name, ...args];
}

/** The last word is still being typed, so it names no command yet. */
function beingCompleted([path = '', ...words]: readonly string[]): string[] {
  return [...commandLineOf(path, words.slice(0, -1)), ...words.slice(-1)];
}
