import { defineBecome } from 'fettle/plugin';
import { passwordPrompt } from './prompts.ts';

export default defineBecome({
  doc: 'Runs tasks as another user with su.',
  needsTerminal: /must be run from a terminal|must be a tty/,
  wrongPassword: /Authentication failure|incorrect password|su: Sorry/,

  prepare(request) {
    const { user, exe = ['su'], flags = [], commandLine } = request;
    const prompt = passwordPrompt('su', request);
    return (argv) => ({ argv: [...exe, ...flags, user, '-c', commandLine(argv)], prompt: prompt() });
  },
});
