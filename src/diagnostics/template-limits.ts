import { FettleError } from './diagnostic.ts';

/** What one template may ask for. Each is far above real use, and is reached within a second or two. */
export const TEMPLATE_LIMITS = {
  /** Variables, macros, includes and recursive loops inside one another; also lists and dicts in a result. */
  depth: 400,
  /** Loop iterations and calls in one render. */
  steps: 10_000_000,
  items: 5_000_000,
  /** In one list or dict with everything inside it, counting a shared part each time that it appears. */
  values: 10_000_000,
  /** A list or dict may pass that limit, up to one of the next two, if sharing makes it at most this many times larger. */
  sharing: 10_000,
  storedValues: 1_000_000_000,
  /** As JSON, many more would not fit in a JavaScript string. */
  jsonValues: 30_000_000,
  characters: 128 * 1024 * 1024,
  integerBits: 1 << 20,
} as const;

export function limitError(summary: string, hint?: string): FettleError {
  return new FettleError({ code: 'template-limit', summary, hint });
}

export function checkItems(count: number): void {
  const { items } = TEMPLATE_LIMITS;
  if (count > items) throw limitError(`a list of ${count} items is past the limit of ${items}`);
}

export function checkCharacters(count: number): void {
  const { characters } = TEMPLATE_LIMITS;
  if (count > characters) throw limitError(`the text is longer than the limit of ${characters} characters`);
}

export function checkIntegerBits(count: number): void {
  const { integerBits } = TEMPLATE_LIMITS;
  if (count > integerBits) throw limitError(`the number is larger than the limit of ${integerBits} bits`);
}

/** `text` written `count` times; nothing when `count` is negative. */
export function repeatText(text: string, count: number): string {
  checkCharacters(text.length * count);
  return text === '' ? '' : text.repeat(Math.max(0, count));
}
