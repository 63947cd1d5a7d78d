import { defineShell } from 'fettle/plugin';

const PLAIN = /^[\w@+:,./-]+$/;

/** Quotes and backslashes stay outside single quotes, where fish would read them differently from sh. */
export function quoteWord(word: string): string {
  return PLAIN.test(word) ? word : `'${word.replace(/['\\]/g, "'\\$&'")}'`;
}

export default defineShell({
  doc: 'For sh, bash, zsh and fish. It also suits csh unless a become flag contains "!" or a line break.',
  commandLine: (argv) => `exec ${argv.map(quoteWord).join(' ')}`,
});
