import type { Span } from '../../diagnostics/diagnostic.ts';
import { parseError } from '../../playbook/fields.ts';
import type { KeywordValue } from '../../playbook/keywords.ts';
import { str } from '../../values/repr.ts';
import type { Value } from '../../values/value.ts';

export function orderHosts(hosts: readonly string[], order: KeywordValue<'order'> = 'inventory'): string[] {
  if (order === 'shuffle') {
    const drawn = hosts.map((name) => ({ name, lot: Math.random() }));
    return drawn.sort((a, b) => a.lot - b.lot).map(({ name }) => name);
  }
  const ordered = order.endsWith('sorted') ? hosts.toSorted() : [...hosts];
  return order.startsWith('reverse') ? ordered.reverse() : ordered;
}

/** Splits hosts by `serial`. Its last size repeats, and zero or less means all that are left. */
export function splitIntoBatches(
  hosts: readonly string[],
  serial: readonly Value[],
  span: Span | undefined,
): string[][] {
  const sizes = serial.map((size) => batchSize(str(size), hosts.length, span));
  const batches: string[][] = [];
  for (let start = 0; start < hosts.length; ) {
    const size = sizes[batches.length] ?? sizes.at(-1) ?? 0;
    const end = size > 0 ? start + size : hosts.length;
    batches.push(hosts.slice(start, end));
    start = end;
  }
  return batches;
}

function batchSize(text: string, total: number, span: Span | undefined): number {
  const [, number, percent] = /^\s*(-?\d+(?:\.\d*)?)\s*(%?)\s*$/.exec(text) ?? [];
  if (number === undefined) {
    throw parseError({
      code: 'bad-keyword-value',
      summary: `"serial" must be a number or a percentage, not "${text}"`,
      span,
    });
  }
  return percent ? Math.trunc((Number(number) / 100) * total) || 1 : Math.trunc(Number(number));
}
