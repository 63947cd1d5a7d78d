import { type BecomePlugin, escapeRegExp, shellFunctions } from 'fettle/internal';
import { type BecomeRequest, sh } from 'fettle/plugin';

/** -n on its own, or after other flags that take no value. */
const NEVER_ASK = /^(-[AbEHiknPSs]*)n(.*)$|^--non-interactive$/;
const ASKS_A_PROGRAM = /^-[bEHiknPs]*A|^--askpass$/;

const withoutNeverAsk = (flags: readonly string[]) =>
  flags.map((flag) => flag.replace(NEVER_ASK, '$1$2')).filter((flag) => flag !== '' && flag !== '-');

export const sudoMessages = {
  needsTerminal: /must have a tty|terminal is required|no tty present/,
  needsPassword: /password is required|authentication is required/,
  wrongPassword: /Sorry, try again/,
};

const sudo = shellFunctions(import.meta.dirname, 'sudo');
export const sudoLimitsTime = sh`${sudo('limits_time')}`;

/** For a program that takes sudo's flags. `rest` gives what follows them. */
export function withSudoFlags(
  program: string,
  { exe = [program], flags = ['-H', '-S', '-n'], hasPassword }: BecomeRequest,
  rest: (argv: readonly string[]) => string[],
): ReturnType<BecomePlugin['prepare']> {
  if (!hasPassword && flags.some((flag) => NEVER_ASK.test(flag))) {
    return (argv) => ({ argv: [...exe, ...flags, ...rest(argv)] });
  }
  const asking = withoutNeverAsk(flags);
  if (!asking.some((flag) => flag === '-S' || ASKS_A_PROGRAM.test(flag))) asking.push('-S');
  return (argv, promptText) => ({
    argv: [...exe, ...asking, '-p', promptText, ...rest(argv)],
    // sudo-rs wraps the prompt as "[sudo: PROMPT] Password: ".
    prompt: new RegExp(`${escapeRegExp(promptText)}(\\] .*: ?)?$`),
  });
}
