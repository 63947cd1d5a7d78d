import manifest from '../../package.json' with { type: 'json' };

const isCommand = (name: string) => Object.hasOwn(manifest.bin, name.replace(/^ansible/, 'fettle'));
const hasFlag = (args: readonly string[], flag: RegExp) => args.some((word) => flag.test(word));

/** The name of the command that is meant, and then its arguments. A file of an unknown name is `fettle`. */
export function commandLineOf(startedAs: string, args: readonly string[]): string[] {
  const name = isCommand(startedAs) ? startedAs : 'fettle';
  const [word = '', ...rest] = args;
  if (name !== 'fettle' || !isCommand(`fettle-${word}`)) return [name, ...args];
  // Hosts are called "vault" and "config" too. Of the other commands, only pull has one of these flags.
  const isAdHoc = hasFlag(rest, /^(-[bkKCDov]*[ma]|--module-name|--args)/) && !hasFlag(rest, /^(-U|--url)/);
  return isAdHoc ? [name, ...args] : [`fettle-${word}`, ...rest];
}
