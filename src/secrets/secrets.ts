import { bytesToText, textToBytes } from '../text/bytes.ts';
import { Template } from '../values/deferred.ts';
import { str } from '../values/repr.ts';
import { type Dict, isDict, isList, type Value } from '../values/value.ts';
import { isPasswordName, isPlainWords, PASSWORD_VARIABLES, writtenPasswords } from './password-names.ts';

/** Shorter strings would mask parts of ordinary words. */
export const SHORTEST_SECRET = 6;
/** A longer secret is a file, of which only fingerprints are compared. */
const LONGEST_VALUE = 1 << 14;

/** The secrets of one run that must stay out of its output. Whoever obtains one adds it here. All three only grow. */
export class Secrets {
  readonly known = new Set<string>();
  /** Passwords too short to be looked for inside other words. */
  readonly short = new Set<string>();
  readonly files: Buffer[] = [];
  readonly #unopened: (() => void)[] = [];

  get count(): number {
    return this.known.size + this.short.size + this.files.length;
  }

  get isEmpty(): boolean {
    return this.count + this.#unopened.length === 0;
  }

  /** A password, or a list or dict of them. */
  add(value: Value): void {
    if (isList(value) || isDict(value)) {
      for (const item of value.values()) this.add(item);
      return;
    }
    const text = textOf(value);
    // Such a password is a mark for a locked account, and masking it would only garble banners.
    if (/^\*+$/.test(text)) return;
    if (text.length > LONGEST_VALUE) this.addFile(textToBytes(text));
    else if (text.length < SHORTEST_SECRET) text && this.short.add(text);
    else if (!this.known.has(text)) {
      this.known.add(text);
      this.#addPasswordsWithin(text);
    }
  }

  addFile(bytes: Buffer): void {
    if (bytes.length <= LONGEST_VALUE) this.add(bytesToText(bytes).trim());
    else if (!this.files.some((file) => file.equals(bytes))) {
      this.files.push(bytes);
      this.#addPasswordsWithin(bytes.toString('utf8', 0, LONGEST_VALUE * 16));
    }
  }

  /** What an encrypted file of variables holds, except for the names of its variables and fields. */
  addVariables(variables: Value): void {
    const seen = new Set<Value>();
    const visit = (value: Value, name: Value, keysMayBeData: boolean): void => {
      if (!isList(value) && !isDict(value)) this.#addScalar(value, name);
      else if (seen.size === seen.add(value).size) return;
      else if (isList(value)) for (const item of value) visit(item, name, false);
      else {
        const areNames = value === variables || name === 'hosts' || name === 'children';
        if (!areNames) this.#addKeys(value, keysMayBeData && !isRecord(value));
        for (const [key, item] of value) visit(item, key, true);
      }
    };
    visit(variables, null, false);
  }

  /** Those of these variables that hold a password for logging in or for become. */
  addPasswordVariables(variables: Dict): void {
    for (const [name, value] of variables) if (PASSWORD_VARIABLES.has(name)) this.add(value);
  }

  addAll(other: Secrets): void {
    this.add([...other.known, ...other.short]);
    for (const file of other.files) this.addFile(file);
    for (const open of other.#unopened) this.addLater(open);
  }

  /** For a secret that takes time to obtain. `open` is called only if a host's text is about to be shown. */
  addLater(open: () => void): void {
    this.#unopened.push(open);
  }

  openAll(): void {
    for (const open of this.#unopened.splice(0)) open();
  }

  /** A program may print the password of a connection string or a configuration file by itself. */
  #addPasswordsWithin(text: string): void {
    for (const range of writtenPasswords(text)) this.add(text.slice(...range).replace(/^(["'])(.*)\1$/, '$2'));
  }

  #addScalar(value: Value, name: Value): void {
    if (value instanceof Template) for (const part of literalParts(value.source)) this.#addScalar(part, null);
    else if (isPasswordName(name) || textOf(value).length >= SHORTEST_SECRET) this.add(value);
  }

  #addKeys(dict: Dict, evenWords: boolean): void {
    for (const key of dict.keys()) {
      if (evenWords || !isPlainWords(str(key).replace(/[.-]/g, '_'))) this.#addScalar(key, null);
    }
  }
}

/** Empty for what is no secret by itself: none, a truth value, or something that is still to be worked out. */
function textOf(value: Value): string {
  if (value === null || typeof value === 'boolean') return '';
  if (value instanceof Uint8Array) return bytesToText(value);
  return typeof value === 'object' && 'source' in value ? '' : str(value);
}

const FIELD_WORDS = [
  ...['access', 'account', 'address', 'all', 'ansible', 'auth', 'cert', 'certificate', 'children', 'content', 'crt'],
  ...['database', 'db', 'domain', 'email', 'enabled', 'endpoint', 'group', 'groups', 'hash', 'host', 'hostname'],
  ...['hosts', 'id', 'key', 'login', 'name', 'path', 'port', 'private', 'public', 'region', 'server', 'state'],
  ...['type', 'uri', 'url', 'user', 'username', 'value', 'vars', 'version'],
];

/** `{user: ..., password: ...}` has fields. The keys of `{alice: ..., robert: ...}` are data. */
function isRecord(dict: Dict): boolean {
  const isField = (key: string) =>
    isPasswordName(key) || key.split(/[_.-]|(?=[A-Z][a-z])/).some((word) => FIELD_WORDS.includes(word.toLowerCase()));
  return [...dict.keys()].some((key) => typeof key === 'string' && isField(key));
}

/** The text around a template's tags, and the quoted strings in them that are not names such as 'sha512'. */
function literalParts(source: string): string[] {
  const tags = /\{\{.*?\}\}|\{%.*?%\}/gs;
  const quoted = (source.match(tags) ?? []).flatMap((tag) => tag.match(/'[^']{8,}'|"[^"]{8,}"/g) ?? []);
  const strings = quoted.map((text) => text.slice(1, -1)).filter((text) => !isPlainWords(text));
  return [...source.split(tags).map((part) => part.trim()), ...strings];
}
