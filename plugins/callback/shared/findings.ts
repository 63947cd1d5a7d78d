import { renderDiffs, type Styled } from 'fettle/internal';
import { type EventOf, type Outcome, str } from 'fettle/plugin';
import type { ResultFormat } from './format.ts';
import { field } from './outcome.ts';

/** What a result says that hosts can have in common: its diffs, or why it failed, without times and counters. */
export class Findings {
  /** What the items of each host's running loop have said. */
  readonly #items = new Map<string, Styled[]>();

  constructor(
    private readonly format: ResultFormat,
    private readonly context: number,
  ) {}

  addItem(item: EventOf<'item-result'>): void {
    if (item.status === 'ok' || (item.status === 'skipped' && !item.unpredictable)) return;
    const said = this.#items.get(item.host) ?? [];
    said.push({ text: `${item.unpredictable ? 'unknown' : item.status}: (item=${str(item.label)})\n` });
    for (const line of this.#describe(item)) said.push(line);
    this.#items.set(item.host, said);
  }

  /** Whole lines; none when there is nothing to say. */
  take(outcome: EventOf<'result'>): Styled[] {
    const items = this.#items.get(outcome.host);
    this.#items.delete(outcome.host);
    return items ?? this.#describe(outcome);
  }

  #describe(outcome: Outcome): Styled[] {
    if (outcome.status === 'changed') return renderDiffs(outcome.diffs ?? [], this.format, this.context);
    if (outcome.status !== 'failed' && outcome.status !== 'unreachable') return [];
    const message = field(outcome, 'msg') || field(outcome, 'censored') || outcome.error?.summary;
    const output = ['rc', 'stdout', 'stderr']
      .filter((key) => field(outcome, key))
      .map((key) => `${key}: ${field(outcome, key)}`);
    return [message, outcome.error?.hint, ...output]
      .filter(Boolean)
      .map((text) => ({ text: `${text}\n`, tone: 'error' }));
  }
}

export const textOf = (lines: readonly Styled[]): string => lines.map(({ text }) => text).join('');
