/** The words whose condition holds, for building a command line: `flagsOf({ '--purge': purge })`. */
export function flagsOf(flags: Readonly<Record<string, unknown>>): string[] {
  return Object.keys(flags).filter((flag) => flags[flag]);
}
