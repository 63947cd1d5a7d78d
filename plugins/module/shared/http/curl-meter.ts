// curl has no limit on silence, only one on its average speed. So silence is read from its progress meter, which
// prints a line each second among the lines of its log.

const METER_LINE = /\r[ \d][ \d.:kMGTPEdh-]{50,}/g;

export const withoutMeter = (log: string): string => log.replace(METER_LINE, '');

/** Whether nothing was sent or received for that long, at any time. */
export function wasSilent(log: string, seconds: number): boolean {
  let [previous, previousEnd, quietTicks] = ['', 0, 0];
  for (const { 0: line, index } of log.matchAll(METER_LINE)) {
    const columns = line.trim().split(/ +/);
    const counts = `${columns[3]} ${columns[5]}`;
    // A large count is rounded, and then only the speed shows that it grows.
    const mayHaveGrown = /[A-Za-z]/.test(counts) && columns.at(-1) !== '0';
    const isQuiet = counts === previous && index === previousEnd && !mayHaveGrown;
    quietTicks = isQuiet ? quietTicks + 1 : 0;
    // The first tick may come at once.
    if (quietTicks > seconds) return true;
    [previous, previousEnd] = [counts, index + line.length];
  }
  return false;
}
