import { getOrAdd } from '../../helpers/memoize.ts';
import type { Range } from '../../secrets/password-names.ts';
import { type Secrets, SHORTEST_SECRET } from '../../secrets/secrets.ts';
import { escapeRegExp } from '../../text/strings.ts';
import { FilePrints, PIECE } from './file-prints.ts';
import { Letters, lettersOf, unescaped } from './letters.ts';
import { merged, notWithin, replaceRanges } from './ranges.ts';
import { spellingsOf } from './spellings.ts';
import { StringSet } from './string-set.ts';

export const MASK = '********';

/** A short password is masked as a whole word, unless that would mask words such as "root" everywhere. */
const isUnlikelyWord = (password: string) => password.length >= 4 && !/^[A-Z]?[a-z]*$/.test(password);

const WINDOW = 1 << 18;

const maskers = new WeakMap<Secrets, Masker>();

/** Finds a run's secrets in text, and keeps up with those that are added. */
export class Masker {
  readonly #exact = new StringSet();
  readonly #breakable = new StringSet();
  /** The letters of the breakable spellings, under those of their first words. */
  readonly #beginnings = new Map<string, string[]>();
  readonly #files = new FilePrints();
  #short: RegExp | undefined;
  readonly #unseen: Iterator<string>;
  readonly #seen = { known: 0, short: 0, files: 0, all: 0 };
  #masked = new WeakMap<object, object>();

  constructor(readonly secrets: Secrets) {
    this.#unseen = secrets.known.values();
  }

  /** One for all who mask these secrets, since learning them takes time and memory. */
  static of(secrets: Secrets): Masker {
    return getOrAdd(maskers, secrets, () => new Masker(secrets));
  }

  /** The length of the longest text that is masked only when all of it is there. */
  get longest(): number {
    this.#catchUp();
    return Math.max(this.#exact.longest, this.#files.isEmpty ? SHORTEST_SECRET : PIECE * 16);
  }

  text(text: string, replace: (secret: string) => string = () => MASK): string {
    return replaceRanges(text, this.find(text), replace);
  }

  /** The ranges to hide, in order. Secrets that overlap make one range. */
  find(text: string): Range[] {
    this.#catchUp();
    const short = this.#short ? Array.from(text.matchAll(this.#short), rangeOf) : [];
    if (text.length < SHORTEST_SECRET) return short;
    const exact = this.#exact.find(text);
    const broken = this.#findBroken(text);
    if (short.length + broken.length === 0) return exact;
    const lines = merged(broken.flatMap((range) => linesWithin(text, range)));
    const missed = notWithin(lines, exact).map((range) => withPunctuation(text, range));
    return merged([...exact, ...short, ...missed]);
  }

  /** Where the text ends in what may be the first part of a folded secret; its length if it does not. */
  unfinishedFrom(text: string): number {
    this.#catchUp();
    if (this.#beginnings.size === 0) return text.length;
    const view = new Letters(unescaped(text));
    const { letters } = view;
    for (let at = Math.max(0, letters.length - this.#breakable.longest); at < letters.length; at++) {
      const rest = letters.slice(at);
      const goesOn = (spelling: string) => spelling.length > rest.length && spelling.startsWith(rest);
      for (let size = view.isBoundary(at) ? 1 : SHORTEST_SECRET; size <= SHORTEST_SECRET; size++) {
        if (this.#beginnings.get(rest.slice(0, size))?.some(goesOn)) return view.inText([at, at + 1])[0];
      }
    }
    return text.length;
  }

  /** Masks something that many events share, once for as long as no secret is added. */
  once<Shared extends object>(shared: Shared, mask: (shared: Shared, masker: Masker) => Shared): Shared {
    this.#catchUp();
    return getOrAdd(this.#masked, shared, () => mask(shared, this)) as Shared;
  }

  /** A large text is read in windows that overlap, since each reading is a copy. */
  #findBroken(text: string): Range[] {
    const files = this.#files.isEmpty ? undefined : this.#files;
    if (!files && text.length < this.#breakable.shortest) return [];
    const ranges = files?.findEncoded(text) ?? [];
    for (let offset = 0; offset < text.length; offset += WINDOW) {
      const window = text.slice(offset, offset + WINDOW + this.#breakable.longest * 4 + PIECE * 16);
      // A backslash may be an escape or part of a secret, so a text with escapes is read both ways.
      const read = unescaped(window);
      for (const reading of read === window ? [window] : [window, read]) {
        const view = new Letters(reading);
        for (const range of this.#breakable.find(view.letters).concat(files?.find(view) ?? [])) {
          const [start, end] = view.inText(range);
          ranges.push([offset + start, offset + end]);
        }
      }
    }
    return ranges;
  }

  #catchUp(): void {
    const { known, short, files, count } = this.secrets;
    const seen = this.#seen;
    if (seen.all === count) return;
    seen.all = count;
    this.#masked = new WeakMap();
    // A set's iterator sees later additions as long as it has never reached the end.
    for (; seen.known < known.size; seen.known++) this.#learn(this.#unseen.next().value);
    for (const file of files.slice(seen.files)) this.#files.add(file);
    seen.files = files.length;
    if (seen.short === short.size) return;
    seen.short = short.size;
    const words = [...short].filter(isUnlikelyWord).map(escapeRegExp).join('|');
    if (words) this.#short = new RegExp(`(?<![A-Za-z0-9])(?:${words})(?![A-Za-z0-9])`, 'g');
  }

  #learn(secret: string): void {
    const { exact, breakable } = spellingsOf(secret);
    for (const spelling of exact) this.#exact.add(spelling);
    for (const spelling of breakable) {
      const letters = lettersOf(spelling);
      const beginning = (spelling.split(/\s+/).map(lettersOf).find(Boolean) ?? '').slice(0, SHORTEST_SECRET);
      this.#breakable.add(letters);
      getOrAdd(this.#beginnings, beginning, () => []).push(letters);
    }
  }
}

const rangeOf = ({ 0: found, index }: RegExpExecArray): Range => [index, index + found.length];

/** From the first to the last letter of each line in the range, so that the text keeps its lines. */
function linesWithin(text: string, [start, end]: Range): Range[] {
  const lines = text.slice(start, end).matchAll(/[0-9A-Za-z\xc0-\uffff](?:.*[0-9A-Za-z\xc0-\uffff])?/g);
  return Array.from(lines, ({ 0: line, index }) => [start + index, start + index + line.length]);
}

const PUNCTUATION = /[!#-&(-/:-@[-`{-~]/;

/** Letters alone do not tell whether the marks beside them belong to the secret. Quotes and a diff's signs are left. */
function withPunctuation(text: string, [start, end]: Range): Range {
  const isMark = (at: number) => PUNCTUATION.test(text.charAt(at));
  while (isMark(start - 1) && !(/[-+]/.test(text.charAt(start - 1)) && (text[start - 2] ?? '\n') === '\n')) start--;
  while (isMark(end)) end++;
  return [start, end];
}
