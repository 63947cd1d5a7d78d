import { defineShell, FettleError } from 'fettle/plugin';

const PLAIN = /^[\w+/=:.-]+$/;

/** A program splits its own command line, so a word is quoted for that, and then its quotes are hidden from cmd.exe. */
function quoteWord(word: string): string {
  if (PLAIN.test(word)) return word;
  if (/[\r\n]/.test(word))
    throw new FettleError({ code: 'bad-command', summary: 'cmd.exe cannot pass on a word with a line break' });
  const quoted = `"${word.replace(/(\\*)("|$)/g, (_, slashes, quote) => `${slashes}${slashes}${quote && '\\"'}`)}"`;
  return quoted.replace(/[()%!^"<>&|]/g, '^$&');
}

export default defineShell({
  doc: 'For Windows over SSH when the default shell is cmd.exe.',
  sessionKind: 'powershell',
  commandLine: (argv) => argv.map(quoteWord).join(' '),
});
