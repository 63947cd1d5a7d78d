import { defineShell } from 'fettle/plugin';

const PLAIN = /^(-[a-z]+|[a-z][\w+/=]*)$/i;

/** PowerShell takes typographic quotes for plain ones. */
const quoteWord = (word: string) => (PLAIN.test(word) ? word : `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`);

export default defineShell({
  doc: 'For Windows over WinRM, and over SSH when the default shell is PowerShell.',
  sessionKind: 'powershell',
  // A line of plain words suits cmd.exe too, which is what WinRM gives it to.
  commandLine: (argv) => (argv.every((word) => PLAIN.test(word)) ? argv : ['&', ...argv.map(quoteWord)]).join(' '),
});
