import { FettleError } from '../../diagnostics/diagnostic.ts';
import { MAX_NESTING } from '../../diagnostics/limits.ts';
import { checkpoint } from '../../pacing/pacer.ts';
import { compare } from '../../values/compare.ts';
import { PyDate, PyDateTime } from '../../values/dates/datetime.ts';
import { sourceText, Template, Vaulted } from '../../values/deferred.ts';
import { reprFloat } from '../../values/repr.ts';
import { type Dict, Float, isDict, isList, PyObject, type Value } from '../../values/value.ts';
import { plainScalarType } from './scalars.ts';
import type { ScalarStyle } from './write-scalar.ts';

export interface ScalarNode {
  readonly tag: string;
  readonly text: string;
  readonly style: ScalarStyle;
}

export interface CollectionNode {
  readonly tag: '!!seq' | '!!map';
  /** A mapping's keys and values alternate. */
  readonly children: readonly Node[];
  readonly flow: boolean;
}

export type Node = ScalarNode | CollectionNode;

export interface RepresentOptions {
  /** True writes `[a, b]`, and false (the default) blocks. Null writes `[a, b]` where there are only scalars inside. */
  readonly flowStyle?: boolean | null;
  /** The style for every scalar, or a choice for each string. */
  readonly scalarStyle?: ScalarStyle | ((text: string) => ScalarStyle);
  /** On by default. Keys that cannot be ordered stay as they are. */
  readonly sortKeys?: boolean;
  /** For display, where nothing may fail: what YAML cannot hold is written as text. */
  readonly lenient?: boolean;
  /** Writes `!unsafe` on a string that would otherwise be read back as a template. */
  readonly markUnsafe?: boolean;
}

/** The nodes that PyYAML's safe dumper makes of a value. */
export function represent(value: Value, options: RepresentOptions, depth = 0): Node {
  checkpoint(8);
  if (!isList(value) && !isDict(value)) return representOther(value, options, depth);
  if (depth >= MAX_NESTING) throw notYaml(`data nested more than ${MAX_NESTING} deep`);
  const items = isList(value) ? value : entriesOf(value, options).flat();
  const children = items.map((item) => represent(item, options, depth + 1));
  const { flowStyle = false } = options;
  const flow = flowStyle ?? children.every((child) => 'text' in child && child.style === '');
  return { tag: isList(value) ? '!!seq' : '!!map', children, flow };
}

function representOther(value: Exclude<Value, Dict | Value[]>, options: RepresentOptions, depth: number): Node {
  const { scalarStyle = '' } = options;
  const style = typeof scalarStyle === 'string' ? scalarStyle : '';
  if (typeof value === 'string') {
    const tag = options.markUnsafe && sourceText(value) !== value ? '!unsafe' : '!!str';
    return { tag, text: value, style: typeof scalarStyle === 'string' ? style : scalarStyle(value) };
  }
  if (value instanceof Uint8Array) {
    const text = Buffer.from(value).toString('base64');
    return { tag: '!!binary', text: text.replace(/.{1,76}/g, '$&\n'), style: '|' };
  }
  if (value instanceof Vaulted) return { tag: '!vault', text: value.source, style: '|' };
  if (value instanceof Template) return representOther(value.source, { ...options, markUnsafe: false }, depth);
  if (value instanceof PyDate || value instanceof PyDateTime) return { tag: '!!timestamp', text: value.str(), style };
  if (value instanceof PyObject) return represent(dataOf(value, options), options, depth);
  const text = value instanceof Float ? floatText(value.value) : String(value);
  return { tag: `!!${plainScalarType(text)}`, text, style };
}

function dataOf(object: PyObject, { lenient }: RepresentOptions): Value {
  if (object.toData) return object.toData();
  if (lenient) return object.str?.() ?? object.repr();
  throw notYaml(`a value of type ${object.typeName}`);
}

function entriesOf(dict: Dict, { sortKeys = true }: RepresentOptions): [Value, Value][] {
  try {
    return sortKeys ? [...dict].sort(([a], [b]) => compare(a, b)) : [...dict];
  } catch (error) {
    if (error instanceof FettleError && error.code === 'invalid-value') return [...dict];
    throw error;
  }
}

/** YAML 1.1 reads a number as a float only when it has a dot. */
function floatText(number: number): string {
  return reprFloat(number)
    .replace(/inf|nan/, '.$&')
    .replace(/^(-?\d)e/, '$1.0e');
}

const notYaml = (what: string) => new FettleError({ code: 'not-yaml', summary: `YAML cannot hold ${what}` });
