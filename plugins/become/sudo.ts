import { defineBecome, escapeRegExp } from 'fettle/plugin';

/** -n on its own or among other flags that take no value. */
const NEVER_ASK = /^(-[AbEHiknPSs]*)n([AbEHikPSs]*)$|^--non-interactive$/;
const ASKS_A_PROGRAM = /^-[bEHiknPs]*A|^--askpass$/;

const withoutNeverAsk = (flags: readonly string[]) =>
  flags.map((flag) => flag.replace(NEVER_ASK, '$1$2')).filter((flag) => flag !== '' && flag !== '-');

export default defineBecome({
  doc: 'Runs tasks as another user with sudo.',
  needsTerminal: /must have a tty|terminal is required/,
  needsPassword: /password is required|authentication is required/,
  wrongPassword: /Sorry, try again/,

  prepare({ user, exe = ['sudo'], flags = ['-H', '-S', '-n'], hasPassword, variables, settings }) {
    const chdir =
      variables.text('ansible_sudo_chdir') ??
      settings.config.read({ type: 'str', env: ['ANSIBLE_SUDO_CHDIR'], ini: ['sudo_become_plugin.chdir'] });
    const target = [...(chdir ? ['-D', chdir] : []), '-u', user];
    if (!hasPassword && flags.some((flag) => NEVER_ASK.test(flag))) {
      return (argv) => ({ argv: [...exe, ...flags, ...target, ...argv] });
    }
    const asking = withoutNeverAsk(flags);
    if (!asking.some((flag) => flag === '-S' || ASKS_A_PROGRAM.test(flag))) asking.push('-S');
    return (argv, promptText) => ({
      argv: [...exe, ...asking, '-p', promptText, ...target, ...argv],
      // sudo-rs wraps the prompt as "[sudo: PROMPT] Password: ".
      prompt: new RegExp(`${escapeRegExp(promptText)}(\\] .*: ?)?$`),
    });
  },
});
