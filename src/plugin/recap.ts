import type { Display, Styled, Tone } from './callback.ts';
import type { HostStats, RunStats } from './events.ts';

const COUNTERS: readonly (readonly [keyof HostStats, Tone])[] = [
  ['ok', 'ok'],
  ['changed', 'changed'],
  ['unreachable', 'unreachable'],
  ['failed', 'error'],
  ['skipped', 'skip'],
  ['rescued', 'ok'],
  ['ignored', 'warn'],
];

const HOST_WIDTH = 26;

/** The PLAY RECAP table. */
export function printRecap(display: Display, hosts: RunStats['hosts']): void {
  display.banner('PLAY RECAP');
  for (const [host, stats] of [...hosts].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const counters = COUNTERS.map(
      ([name, tone]): Styled => ({
        text: ` ${name}=${String(stats[name]).padEnd(4)}`,
        tone: stats[name] > 0 ? tone : undefined,
      }),
    );
    display.print([{ text: host.padEnd(HOST_WIDTH), tone: hostTone(stats) }, { text: ' :' }, ...counters]);
  }
  display.print('', { only: 'screen' });
}

function hostTone({ failed, unreachable, changed }: HostStats): Tone {
  if (failed > 0 || unreachable > 0) return 'error';
  return changed > 0 ? 'changed' : 'ok';
}
