import { type SourceFile, unlessRefused } from '../../diagnostics/diagnostic.ts';
import { sourceText, Template, Vaulted } from '../../values/deferred.ts';
import { setPositions } from '../../values/positions.ts';
import { type Dict, isDict, isList, type Value } from '../../values/value.ts';
import { DictPlaces, ListPlaces } from '../places.ts';
import { JsonReader } from './parse.ts';

/** As `loadYaml`, for a file that is valid JSON; otherwise undefined. */
export const loadJson = (file: SourceFile, trusted: boolean): Value | undefined =>
  unlessRefused(() => new JsonLoader(file, trusted).document());

/** Notes where each key and value was written, and makes templates of the text that holds any. */
class JsonLoader extends JsonReader {
  /** The start and end of each key and value that has been read in the lists and dicts that are still open. */
  readonly #offsets: number[] = [];
  readonly #keys: string[] = [];

  constructor(
    private readonly file: SourceFile,
    private readonly trusted: boolean,
  ) {
    super(file.text);
  }

  protected override key(): string {
    const start = this.next;
    const key = super.key();
    this.#keys.push(key);
    this.#offsets.push(start + 1, this.at - 1);
    return key;
  }

  protected override value(depth: number): Value {
    const { file, next: start } = this;
    const firstOffset = this.#offsets.length;
    const firstKey = this.#keys.length;
    const value = super.value(depth);
    if (typeof value === 'string') return this.#text(value, start + 1, this.at - 1);
    if (isList(value)) setPositions(value, new ListPlaces(file, start, this.#offsets.splice(firstOffset)));
    if (isDict(value))
      setPositions(value, new DictPlaces(file, start, this.#offsets.splice(firstOffset), this.#keys.splice(firstKey)));
    this.#offsets.push(start, this.at);
    return isDict(value) && value.size === 1 ? this.#revive(value, start) : value;
  }

  #text(text: string, start: number, end: number): Value {
    this.#offsets.push(start, end);
    return this.trusted ? sourceText(text, { file: this.file, start, end }) : text;
  }

  /** Ansible's JSON stands for `!unsafe` and `!vault` with objects of one key. */
  #revive(dict: Dict, start: number): Value {
    const unsafe = dict.get('__ansible_unsafe');
    if (unsafe !== undefined) return unsafe instanceof Template ? unsafe.source : unsafe;
    const ciphertext = dict.get('__ansible_vault');
    if (typeof ciphertext !== 'string' || !this.trusted) return dict;
    return new Vaulted(ciphertext, { file: this.file, start, end: this.at });
  }
}
