import type { Dict } from '../values/value.ts';
import { type Fields, parseError } from './fields.ts';
import { inheritKeywords } from './keywords.ts';
import type { Lineage } from './lineage.ts';
import { loopKeys, Task } from './task.ts';

const REPEATING = ['loop', 'loop_control', 'until', 'retries', 'delay'];

/** The keywords that repeat a block. They are its own: its tasks do not inherit them. */
export const repeatingKeys = (fields: Fields): string[] =>
  fields.keys().filter((key) => REPEATING.includes(key) || key.startsWith('with_'));

/** What a repeated block does itself, around its tasks. The first such step, its head, works out the items. */
export class BlockStep extends Task {
  get isRetried(): boolean {
    return this.until.length > 0 || this.fields.get('retries') !== undefined;
  }

  override get isQuiet(): boolean {
    return true;
  }
}

/** `lineage` is the one inside the block. Undefined for a block that runs once. */
export function headOf(block: Fields, lineage: Lineage): BlockStep | undefined {
  const fields = block.without(['block', 'rescue', 'always']);
  const given = repeatingKeys(fields).filter((key) => key.startsWith('with_') || fields.get(key) !== undefined);
  if (given.length === 0) return undefined;
  // Every host goes through the rounds, even if only one runs their tasks.
  const keywords = { ...inheritKeywords(lineage.keywords, fields), run_once: undefined };
  const invocation = { action: 'block', args: new Map() as Dict, spread: [], span: fields.span };
  const head = new BlockStep({ fields, invocation, lineage: { ...lineage, keywords } });
  if (given.includes('loop_control') && loopKeys(fields).length === 0) throw alone(fields, 'loop_control', '"loop"');
  if (given.includes('delay') && !head.isRetried) throw alone(fields, 'delay', '"until" or "retries"');
  return head;
}

const alone = (fields: Fields, key: string, needed: string) =>
  parseError({
    code: 'lone-keyword',
    summary: `on a block, "${key}" needs ${needed} beside it`,
    span: fields.keySpan(key),
    hint: `the block's tasks do not inherit "${key}": put it on each task that needs it`,
  });
