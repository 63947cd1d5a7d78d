import { FettleError, type SourceFile, type Span } from '../diagnostics/diagnostic.ts';

export interface IniEntry {
  /** Null for a key that stands alone. */
  readonly value: string | null;
  readonly span: Span;
}

export interface IniOptions {
  /** Whether a `;` after white space starts a comment. */
  readonly inlineComments?: boolean;
  /** Otherwise keys are folded to lower case. Section names never are. */
  readonly caseSensitive?: boolean;
  readonly allowNoValue?: boolean;
  /** The section of the keys that come before any header, as in a Java properties file. */
  readonly firstSection?: string;
}

const DEFAULT_SECTION = 'DEFAULT';
const DEEPEST_REFERENCE = 10;

/** The lines of a file, without their line breaks or a byte order mark. */
export function* sourceLines(file: SourceFile): Generator<{ text: string; span: Span }> {
  const line = /([^\r\n]*)(?:\r\n?|\n|$)/y;
  line.lastIndex = file.text.startsWith('\ufeff') ? 1 : 0;
  while (line.lastIndex < file.text.length) {
    const start = line.lastIndex;
    const text = line.exec(file.text)?.[1] ?? '';
    const span = { file, start, end: start + text.length };
    if (text.includes('\0')) {
      const hint = 'save the file as UTF-8; it may be UTF-16';
      throw new FettleError({ code: 'not-text', summary: 'this line holds a null byte', span, hint });
    }
    yield { text, span };
  }
}

/** An INI file in the dialect of Python's configparser. */
export class IniFile {
  readonly #sections = new Map<string, Map<string, IniEntry>>();
  readonly #options: IniOptions;

  constructor(file: SourceFile, options: IniOptions = {}) {
    this.#options = options;
    this.#read(file);
  }

  get sectionNames(): string[] {
    return [...this.#sections.keys()].filter((name) => name !== DEFAULT_SECTION);
  }

  /** A section's entries with those of [DEFAULT] behind them; undefined when there is no such section. */
  section(name: string): ReadonlyMap<string, IniEntry> | undefined {
    const own = this.#sections.get(name);
    return own && new Map([...(this.#sections.get(DEFAULT_SECTION) ?? []), ...own]);
  }

  get(section: string, key: string): IniEntry | undefined {
    const own = this.#sections.get(section);
    const folded = this.#fold(key);
    return own && (own.get(folded) ?? this.#sections.get(DEFAULT_SECTION)?.get(folded));
  }

  /** An entry's value with each `%(key)s` replaced from the same section, and each `%%` by `%`. */
  interpolate(section: string, { value, span }: IniEntry, depth = 0): string | null {
    if (value === null) return null;
    if (depth > DEEPEST_REFERENCE) throw syntaxError('references to other keys go round in a circle', span);
    return value.replace(/%(?:%|\(([^)]+)\)s)?/g, (match, key?: string) => {
      if (match === '%%') return '%';
      if (key === undefined) throw syntaxError('"%" must be followed by "%" or "(key)s"', span);
      const target = this.get(section, key);
      if (!target) throw syntaxError(`[${section}] has no key "${key}" to put in`, span);
      return this.interpolate(section, target, depth + 1) ?? '';
    });
  }

  #fold(key: string): string {
    return this.#options.caseSensitive ? key : key.toLowerCase();
  }

  #read(file: SourceFile): void {
    const { firstSection, inlineComments } = this.#options;
    let section = firstSection === undefined ? undefined : this.#open(firstSection, { file, start: 0 });
    let last: { entry: { value: string | null }; indent: number; breaks: number } | undefined;
    for (const { text, span } of sourceLines(file)) {
      if (/^\s*[#;]/.test(text)) continue;
      const content = (inlineComments ? text.replace(/\s;.*/, '') : text).trim();
      const indent = text.search(/\S/);
      if (content === '') {
        if (last) last.breaks++;
      } else if (last && last.entry.value !== null && indent > last.indent) {
        last.entry.value += '\n'.repeat(last.breaks) + content;
        last.breaks = 1;
      } else if (/^\[.+\]/.test(content)) {
        section = this.#open(content.slice(1, content.lastIndexOf(']')), span);
        last = undefined;
      } else {
        if (!section) throw syntaxError('this line comes before any [section] header', span);
        last = { entry: this.#add(section, content, span), indent, breaks: 1 };
      }
    }
  }

  #open(name: string, span: Span): Map<string, IniEntry> {
    const known = this.#sections.get(name);
    if (known && name !== DEFAULT_SECTION) throw syntaxError(`the section [${name}] appears twice`, span);
    const section = known ?? new Map<string, IniEntry>();
    this.#sections.set(name, section);
    return section;
  }

  #add(section: Map<string, IniEntry>, content: string, span: Span): { value: string | null } {
    const split = content.search(/[=:]/);
    if (split === 0 || (split < 0 && !this.#options.allowNoValue)) throw syntaxError('expected "key = value"', span);
    const key = this.#fold(split < 0 ? content : content.slice(0, split).trim());
    if (section.has(key)) throw syntaxError(`the key "${key}" appears twice in its section`, span);
    const entry = { value: split < 0 ? null : content.slice(split + 1).trim(), span };
    section.set(key, entry);
    return entry;
  }
}

function syntaxError(summary: string, span: Span): FettleError {
  return new FettleError({ code: 'ini-syntax', summary, span });
}
