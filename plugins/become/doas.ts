import { defineBecome } from 'fettle/plugin';
import { passwordPrompt } from './prompts.ts';

export default defineBecome({
  doc: 'Runs tasks as another user with doas.',
  // Without a terminal, the PAM build of doas cannot ask and reports that as a failed authentication.
  needsTerminal: /tty is required|Authentication failed/,
  needsPassword: /Authori[sz]ation required|Authentication required/,
  wrongPassword: /Authentication failed|Authori[sz]ation failed/,

  prepare(request) {
    const { user, exe = ['doas'], flags = [], hasPassword } = request;
    const start = [...exe, ...flags.filter((flag) => flag !== '-n')];
    if (!hasPassword) return (argv) => ({ argv: [...start, '-n', '-u', user, ...argv] });
    const prompt = passwordPrompt('doas', request);
    return (argv) => ({ argv: [...start, '-u', user, ...argv], prompt: prompt() });
  },
});
