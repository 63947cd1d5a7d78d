import { Masker } from '../../events/masking/masker.ts';
import { isPlainWords } from '../../secrets/password-names.ts';
import { Secrets, SHORTEST_SECRET } from '../../secrets/secrets.ts';
import { bytesToText } from '../../text/bytes.ts';
import { str } from '../../values/repr.ts';
import { isDict, isList, type Value } from '../../values/value.ts';
import type { TaskOutcome } from '../task/outcome.ts';

/** The fields in which a result has what its task went to get. */
const PAYLOADS = ['stdout', 'content', 'json', 'user_input'];

/** The secrets that a journal without a vault password must leave out. */
export class Unwritable {
  /** What no_log hid. A task without it may copy that, and the run's output would not mask it. */
  readonly #hidden = new Secrets();

  constructor(private readonly secrets: Secrets) {}

  /** Comes before any part of the outcome is stored. */
  learnFrom({ noLog, result, assignments }: TaskOutcome): void {
    // A host may have printed a secret that no task has used yet.
    this.secrets.openAll();
    if (!noLog) return;
    const items = result.get('results');
    for (const one of isList(items) ? items.filter(isDict) : [result]) {
      for (const field of PAYLOADS) this.#hide(one.get(field) ?? null);
      if (one.get('encoding') === 'base64') this.#hidden.addFile(Buffer.from(str(one.get('content') ?? ''), 'base64'));
    }
    for (const { values, level } of assignments) if (level !== 'facts') this.#hide(values);
  }

  /** For a list or dict: whether it must go as a whole. A secret may be spread over lines, or be a key. */
  areIn(value: Value): boolean {
    if (this.secrets.count + this.#hidden.count === 0) return false;
    if (isList(value)) return value.every((item) => typeof item === 'string') && this.#areInText(value.join('\n'));
    if (!isDict(value)) return this.#areInText(value instanceof Uint8Array ? bytesToText(value) : str(value));
    // Where a diff's new side has a secret, its old side is likely to have an earlier one.
    if (value.has('before') && this.areIn(value.get('after') ?? '')) return true;
    // A secret such as "ansible" is in the names of fields by chance.
    const { known, short } = this.secrets;
    const isSecret = (key: string) => known.has(key) || short.has(key) || (!isPlainWords(key) && this.#areInText(key));
    return [...value.keys()].some((key) => isSecret(str(key)));
  }

  #areInText(text: string): boolean {
    const isFound = (secrets: Secrets) => secrets.count > 0 && Masker.of(secrets).find(text).length > 0;
    return (
      isFound(this.secrets) || isFound(this.#hidden) || [...this.secrets.short].some((word) => hasWord(text, word))
    );
  }

  #hide(value: Value): void {
    if (isList(value) || isDict(value)) for (const item of value.values()) this.#hide(item);
    else if (typeof value === 'string' && value.trim().length >= SHORTEST_SECRET) this.#hidden.add(value.trim());
  }
}

function hasWord(text: string, word: string): boolean {
  const isLetter = (at: number) => /[\p{L}\p{N}]/u.test(text[at] ?? '');
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!isLetter(at - 1) && !isLetter(at + word.length)) return true;
  }
  return false;
}
