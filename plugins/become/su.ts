import { defineBecome } from 'fettle/plugin';
import { passwordPrompt } from './prompts.ts';

/** The command then has a terminal, whether or not su has one. */
const OWN_TERMINAL = /^(--pty|-[flmp]*P[flmp]*)$/;

export default defineBecome({
  doc: 'Runs tasks as another user with su.',
  // `become_exe` often starts su through sudo or doas, so their words count too.
  needsTerminal:
    /must be run from a terminal|must (be|have) a tty|(terminal|tty) is required|no tty present|doas: Authentication failed/,
  wrongPassword: /Authentication fail(ure|ed)|incorrect password|su: Sorry|Sorry, try again/,

  prepare(request) {
    const { user, exe = ['su'], flags = [], commandLine } = request;
    const prompt = passwordPrompt('su', request);
    const onTerminal = [...exe, ...flags].some((word) => OWN_TERMINAL.test(word));
    // A sudoers rule for su may spell out how Ansible's command starts.
    const line = (argv: readonly string[]) => commandLine(argv).replace(/^exec /, '');
    return (argv) => ({ argv: [...exe, ...flags, user, '-c', line(argv)], prompt: prompt(), onTerminal });
  },
});
