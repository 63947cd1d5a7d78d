/**
 * Words for a command line: `flagsOf({ '--purge': true, '-u': 5 })` gives `--purge -u 5`. A text or a number follows
 * its flag, even when it is empty or zero. False and undefined leave the flag out.
 */
export function flagsOf(flags: Readonly<Record<string, boolean | string | number | undefined>>): string[] {
  return Object.entries(flags).flatMap(([flag, value]) => {
    if (value === undefined || value === false) return [];
    return value === true ? [flag] : [flag, String(value)];
  });
}
