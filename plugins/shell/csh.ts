import { defineShell } from 'fettle/plugin';
import { quoteWord } from './sh.ts';

export default defineShell({
  doc: 'For csh and tcsh.',
  // Even inside single quotes, csh takes ! for a history reference and a line break for the end of the command.
  commandLine: (argv) => `exec ${argv.map((word) => quoteWord(word).replace(/[!\n]/g, '\\$&')).join(' ')}`,
});
