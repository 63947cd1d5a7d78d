import {
  type AliasEvent,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from 'js-yaml';
import type { Report, SourceFile, Span } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { checkpoint } from '../../pacing/pacer.ts';
import { floatKey } from '../../values/compare.ts';
import { sourceText, Template, Vaulted } from '../../values/deferred.ts';
import { positionsOf, setPositions } from '../../values/positions.ts';
import { keepTemplateKeys, noteTemplateKey } from '../../values/template-keys.ts';
import { type Dict, Float, isDict, isList, type List, type Value } from '../../values/value.ts';
import { DictPlaces, ListPlaces } from '../places.ts';
import { Anchors } from './anchors.ts';
import { QUOTE_TEMPLATE_HINT, yamlError } from './errors.ts';
import { plainScalarType } from './scalars.ts';
import { applyCollectionTag, readScalar, tagName } from './tags.ts';

interface ComposeOptions {
  readonly trusted?: boolean;
  readonly report?: Report;
}

type NodeEvent = ScalarEvent | SequenceEvent | MappingEvent;

/** Builds values from the parser's events, as Ansible's loader would. */
export class Composer {
  #next = 0;
  /** The range of the node that was read last. An empty node keeps that of the one before it. */
  #start = 0;
  #end = 0;
  readonly #anchors: Anchors;

  constructor(
    private readonly file: SourceFile,
    private readonly events: readonly Event[],
    private readonly options: ComposeOptions,
  ) {
    this.#anchors = new Anchors(events.length);
  }

  documents(): Value[] {
    const documents: Value[] = [];
    while (this.events[this.#next++]) {
      this.#anchors.clear();
      documents.push(this.#node(this.options.trusted ?? false));
      this.#next++;
    }
    return documents;
  }

  get #span(): Span {
    return { file: this.file, start: this.#start, end: this.#end };
  }

  /** Templates in it are `live` in a trusted file, outside `!unsafe`. */
  #node(live: boolean): Value {
    checkpoint(8);
    const event = this.events[this.#next++];
    if (event?.type === EVENT_ID.ALIAS) return this.#alias(event);
    if (!event || !('tagStart' in event)) throw new Error('the YAML parser gave no node where one must be');
    const tag = event.tagStart < 0 ? undefined : tagName(this.file.text.slice(event.tagStart, event.tagEnd));
    const value = this.#content(event, tag, live && tag !== '!unsafe');
    if (event.anchorStart >= 0) this.#anchors.define(this.file.text.slice(event.anchorStart, event.anchorEnd), value);
    return value;
  }

  #content(event: NodeEvent, tag: string | undefined, live: boolean): Value {
    if (event.type === EVENT_ID.SCALAR) return this.#scalar(event, tag, live);
    const collection = event.type === EVENT_ID.SEQUENCE ? this.#list(event, live) : this.#dict(event, live);
    this.#start = event.start;

    if (tag === undefined) return collection;
    return applyCollectionTag(tag, collection, { file: this.file, start: event.tagStart, end: event.tagEnd });
  }

  #alias({ anchorStart, anchorEnd }: AliasEvent): Value {
    this.#start = anchorStart - 1;
    this.#end = anchorEnd;
    const name = this.file.text.slice(anchorStart, anchorEnd);
    const value = this.#anchors.use(name, this.#span);
    if (value !== undefined) return value;
    const guess = this.file.secret ? undefined : didYouMean(name, this.#anchors.names());
    const hint = guess ?? 'an anchor must be complete before its alias; quote a value that starts with *';
    throw yamlError(`the alias${this.#quoted(name)} has no anchor`, this.#span, hint);
  }

  #scalar(event: ScalarEvent, tag: string | undefined, live: boolean): Value {
    const text = this.#text(event);
    const isPlain = event.style === SCALAR_STYLE.PLAIN;

    if (tag === '!vault') return this.#vaulted(text);
    const isImplicit = tag === '!' || ((tag === undefined || tag === '!unsafe') && isPlain);
    const type = isImplicit ? plainScalarType(text) : (tag ?? 'str');
    if (type !== 'str' && type !== '!unsafe') return readScalar(type, text, this.#span);
    return live && (text.includes('{') || text.startsWith('#')) ? sourceText(text, this.#span) : text;
  }

  #text(event: ScalarEvent): string {
    if (event.valueStart < 0) return '';
    const source = this.file.text;
    const text = getScalarValue(source, event);
    this.#start = event.valueStart;
    this.#end = event.valueEnd;
    if (event.style !== SCALAR_STYLE.LITERAL_BLOCK && event.style !== SCALAR_STYLE.FOLDED_BLOCK) return text;
    this.#start = Math.min(event.valueStart + Math.max(event.indent, 0), event.valueEnd);
    // libyaml adds no line end to a block that the file ends without one.
    const isCutShort = event.valueEnd >= source.length && !/[\r\n]$/.test(source);
    return isCutShort && text.endsWith('\n') ? text.slice(0, -1) : text;
  }

  #vaulted(ciphertext: string): Vaulted {
    if (this.options.trusted) return new Vaulted(ciphertext, this.#span);
    throw yamlError('!vault is not allowed here', this.#span, 'load the file with include_vars or vars_files');
  }

  #list({ start }: SequenceEvent, live: boolean): List {
    const list: List = [];
    const places = new ListPlaces(this.file, start);
    this.#start = this.#end = start;
    while (!this.#atEnd()) {
      list.push(this.#node(live));
      places.offsets.push(this.#start, this.#end);
    }
    setPositions(list, places);
    return list;
  }

  #dict({ start }: MappingEvent, live: boolean): Dict {
    const dict: Dict = new Map();
    const places = new DictPlaces(this.file, start);
    let inherited: Dict[] | undefined;
    this.#start = this.#end = start;
    while (!this.#atEnd()) {
      if (this.#atMergeKey()) {
        inherited = (inherited ?? []).concat(this.#mergeSources(live));
        continue;
      }
      const key = this.#key(dict, live);
      if (dict.has(key)) this.#warnOfDuplicate(key);
      places.keys.push(key);
      places.offsets.push(this.#start, this.#end);
      dict.set(key, this.#node(live));
      places.offsets.push(this.#start, this.#end);
    }
    setPositions(dict, places);
    return inherited ? this.#merge([...inherited, dict], start) : dict;
  }

  #key(dict: Dict, live: boolean): Value {
    const event = this.events[this.#next];
    if (event?.type === EVENT_ID.SCALAR && event.valueStart < 0) {
      const colon = this.file.text.indexOf(':', this.#end);
      throw yamlError('invalid YAML: a colon has no key before it', { file: this.file, start: Math.max(colon, 0) });
    }
    const key = this.#node(live);
    if (key instanceof Template) {
      noteTemplateKey(dict, key.source, key);
      return key.source;
    }
    if (key instanceof Float) return floatKey(key);
    if (!isDict(key) && !isList(key)) return key;
    const start = this.#start - 1;
    if (!this.file.text.startsWith('{{', start)) throw yamlError('a key cannot be a list or a mapping', this.#span);
    throw yamlError('invalid YAML: a template is not quoted', { file: this.file, start }, QUOTE_TEMPLATE_HINT);
  }

  #atEnd(): boolean {
    if (this.events[this.#next]?.type !== EVENT_ID.POP) return false;
    this.#next++;
    return true;
  }

  #atMergeKey(): boolean {
    const event = this.events[this.#next];
    if (event?.type !== EVENT_ID.SCALAR || event.style !== SCALAR_STYLE.PLAIN) return false;
    return event.valueEnd - event.valueStart === 2 && this.file.text.startsWith('<<', event.valueStart);
  }

  /** The mappings after a `<<`, weakest first. */
  #mergeSources(live: boolean): Dict[] {
    this.#next++;
    const value = this.#node(live);
    const sources = isList(value) ? value.toReversed() : [value];
    if (sources.every(isDict)) return sources;
    throw yamlError('only a mapping, or a list of mappings, can be merged with <<', this.#span);
  }

  #merge(sources: readonly Dict[], start: number): Dict {
    const merged: Dict = new Map();
    const places = new DictPlaces(this.file, start);
    for (const source of sources) {
      const from = positionsOf(source);
      keepTemplateKeys(merged, source);
      for (const [key, value] of source) {
        merged.set(key, value);
        if (from instanceof DictPlaces) places.inherit(key, from);
      }
    }
    setPositions(merged, places);
    return merged;
  }

  #warnOfDuplicate(key: Value): void {
    const name = typeof key === 'object' ? '' : this.#quoted(String(key));
    const summary = `the key${name} is given more than once; its last value is used`;
    this.options.report?.({ severity: 'warning', code: 'duplicate-key', summary, span: this.#span });
  }

  #quoted(name: string): string {
    return this.file.secret ? '' : ` "${name}"`;
  }
}
