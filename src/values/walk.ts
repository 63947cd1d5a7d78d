import { limitError, TEMPLATE_LIMITS } from './template-limits.ts';
import { isDict, isList, type Value } from './value.ts';

/** Long text counts as several values. */
const CHARACTERS_PER_VALUE = 32;

/** Counts what one pass over a value visits. A list that holds another twice, sixty deep, is small but has no end. */
export class Walk {
  #visited = 0;

  visit(values: number): void {
    this.#visited += values;
    if (this.#visited <= TEMPLATE_LIMITS.values) return;
    const hint = 'look for a list or dict that is doubled in a loop';
    throw limitError(`the data holds more than the limit of ${TEMPLATE_LIMITS.values} values`, hint);
  }

  visitText(text: string): void {
    this.visit(text.length / CHARACTERS_PER_VALUE);
  }
}

/** Call this before reading the whole of a template's value, unless the reader has a `Walk` of its own. */
export function checkSize<Checked extends Value>(value: Checked): Checked {
  measure(value, new Walk());
  return value;
}

function measure(value: Value, walk: Walk): void {
  if (typeof value === 'string') walk.visitText(value);
  if (!isList(value) && !isDict(value)) return;
  walk.visit(isList(value) ? value.length : value.size);
  for (const item of value.values()) measure(item, walk);
}
