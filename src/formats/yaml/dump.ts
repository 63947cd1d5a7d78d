import { checkpoint } from '../../pacing/pacer.ts';
import type { Value } from '../../values/value.ts';
import { Output } from './output.ts';
import { type CollectionNode, type Node, type RepresentOptions, represent, type ScalarNode } from './represent.ts';
import { plainScalarType } from './scalars.ts';
import { chooseStyle, isMultiline, keepsBlankLines, type Place, writeScalar } from './write-scalar.ts';

/** The options of PyYAML's dump, with its defaults. */
export interface DumpYamlOptions extends RepresentOptions {
  /** From 2 to 9; anything else is 2. */
  readonly indent?: number;
  /** Negative never wraps. The default, and what too small a width becomes, is 80. */
  readonly width?: number;
  readonly explicitStart?: boolean;
  readonly explicitEnd?: boolean;
  readonly canonical?: boolean;
  readonly lineBreak?: string;
  /** For a `%YAML` line, such as `1.1`. */
  readonly version?: string;
  /** For `%TAG` lines: each handle and its prefix. No node is written with them. */
  readonly tags?: readonly (readonly [handle: string, prefix: string])[];
}

/** In bytes. A longer key is written after a `?`. */
const LONGEST_SIMPLE_KEY = 128;

/** Writes YAML byte for byte as PyYAML does with libyaml, since one different byte makes a file "changed". */
export function dumpYaml(value: Value, options: DumpYamlOptions = {}): string {
  return new Emitter(options).document(represent(value, options));
}

const escapeTag = (prefix: string) =>
  prefix.replace(/[^\w;/?:@&=+$,.~*'()[\]-]/gu, (character) =>
    character === '!' ? '%21' : encodeURIComponent(character),
  );

class Emitter {
  readonly #out: Output;
  #endsWithKeptLines = false;

  constructor(private readonly options: DumpYamlOptions) {
    const { indent = 2, width = 80, lineBreak = '\n' } = options;
    const step = indent >= 2 && indent <= 9 ? indent : 2;
    const columns = width < 0 ? Number.POSITIVE_INFINITY : width > 2 * step ? width : 80;
    this.#out = new Output(step, columns, ['\r', '\r\n'].includes(lineBreak) ? lineBreak : '\n');
  }

  document(root: Node): string {
    const out = this.#out;
    const { version, tags = [], explicitStart, explicitEnd, canonical } = this.options;
    if (version) this.#line(`%YAML ${version}`);
    for (const [handle, prefix] of tags) this.#line(`%TAG ${handle} ${escapeTag(prefix)}`);
    if (version || tags.length > 0 || explicitStart || canonical) out.word('---');
    if (canonical) out.startLine();
    this.#node(root, { inFlow: false, isKey: false });
    out.startLine();
    if (explicitEnd || this.#endsWithKeptLines) this.#line('...');
    return out.text;
  }

  #line(text: string): void {
    this.#out.word(text);
    this.#out.startLine();
  }

  #node(node: Node, place: Place): void {
    checkpoint(8);
    if ('text' in node) this.#scalar(node, place);
    else this.#collection(node, place);
  }

  #collection(node: CollectionNode, place: Place): void {
    if (this.options.canonical) this.#out.word(node.tag);
    if (place.inFlow || node.flow || this.options.canonical || node.children.length === 0) this.#flow(node);
    else if (node.tag === '!!seq') this.#blockSequence(node);
    else this.#blockMapping(node);
  }

  #scalar({ tag, text, style: wanted }: ScalarNode, place: Place): void {
    const showsTag = this.options.canonical || hasOwnTag(tag);
    const needsQuotes = tag === '!!str' && wanted === '' && plainScalarType(text) !== 'str';
    const style = chooseStyle(text, this.options.canonical ? '"' : needsQuotes ? "'" : wanted, place);
    if (showsTag) this.#out.word(tag);
    else if (style !== '' && tag !== '!!str') this.#out.word('!');
    writeScalar(this.#out, text, style, !place.isKey);
    if (style === '|' || style === '>') this.#endsWithKeptLines = keepsBlankLines(text);
  }

  #flow({ tag, children }: CollectionNode): void {
    const out = this.#out;
    const isMapping = tag === '!!map';
    let isKey = false;
    out.open(isMapping ? '{' : '[');
    out.indented('flow', () => {
      for (const [index, child] of children.entries()) {
        if (isMapping && index % 2 === 1) {
          if (!isKey) this.#wrapFlow();
          if (isKey) out.write(':');
          else out.word(':');
          isKey = false;
        } else {
          if (index > 0) out.write(',');
          this.#wrapFlow();
          isKey = isMapping && !this.options.canonical && isSimpleKey(child);
          if (isMapping && !isKey) out.word('?');
        }
        this.#node(child, { inFlow: true, isKey });
      }
    });
    if (this.options.canonical && children.length > 0) {
      out.write(',');
      out.startLine();
    }
    out.write(isMapping ? '}' : ']');
  }

  #wrapFlow(): void {
    if (this.options.canonical || this.#out.isPastWidth) this.#out.startLine();
  }

  #blockSequence({ children }: CollectionNode): void {
    const out = this.#out;
    // A list under a key is not indented further than the key.
    out.indented(out.inIndentation ? 'block' : 'level', () => {
      for (const child of children) this.#blockEntry('-', child);
    });
  }

  #blockMapping({ children }: CollectionNode): void {
    const out = this.#out;
    let isSimple = false;
    out.indented('block', () => {
      for (const [index, child] of children.entries()) {
        const isKey = index % 2 === 0;
        if (isKey) isSimple = isSimpleKey(child);
        if (!isSimple) {
          this.#blockEntry(isKey ? '?' : ':', child);
          continue;
        }
        if (isKey) out.startLine();
        else out.write(':');
        this.#node(child, { inFlow: false, isKey });
      }
    });
  }

  #blockEntry(indicator: string, node: Node): void {
    this.#out.startLine();
    this.#out.blockIndicator(indicator);
    this.#node(node, { inFlow: false, isKey: false });
  }
}

const hasOwnTag = (tag: string) => tag === '!!binary' || tag === '!vault' || tag === '!unsafe';

function isSimpleKey(node: Node): boolean {
  if (!('text' in node)) return node.children.length === 0;
  return !isMultiline(node.text) && Buffer.byteLength(node.text) <= LONGEST_SIMPLE_KEY;
}
