// What is sent to a PowerShell: lines of ASCII, which pass through any code page and any shell. session.ps1 reads them.
import { dumpJson } from '../../formats/json/dump.ts';
import { parseJson } from '../../formats/json/parse.ts';
import { textToBytes } from '../../text/bytes.ts';
import { str } from '../../values/repr.ts';
import { Float, isDict, PyObject, type Value } from '../../values/value.ts';
import { PowerShellSource } from './source.ts';

/** A dict arrives as a hashtable and a list as an array, as modules expect. */
export type Sendable =
  Value | PowerShellSource | readonly Sendable[] | { readonly [key: string]: Sendable | undefined };

/** A multiple of three, so that only a body's last line has padding. */
const BODY_LINE_BYTES = 3 * 256 * 1024;

export const base64Of = (text: string): string => textToBytes(text).toString('base64');

/** Writes the requests of one PowerShell, and so knows which sources that has. */
export class RequestWriter {
  readonly #sent = new Map<PowerShellSource, number>();

  line(request: Sendable): string {
    return `${this.#tokens(request)} .\n`;
  }

  #tokens(value: Sendable): string {
    if (value === null) return 'n';
    if (typeof value === 'string') return `s${base64Of(value)}`;
    if (typeof value === 'boolean') return `t${Number(value)}`;
    if (typeof value === 'number' || typeof value === 'bigint') return integer(BigInt(value));
    if (value instanceof Float) return fraction(value);
    if (value instanceof Uint8Array) return `b${Buffer.from(value).toString('base64')}`;
    if (value instanceof PyObject) return this.#tokens(parseJson(dumpJson(value)));
    if (value instanceof PowerShellSource) return this.#source(value);
    if (Array.isArray(value)) return this.#group(value, 'list');
    const entries: [Value, Sendable | undefined][] = isDict(value) ? [...value] : Object.entries(value);
    return this.#group(entries.flatMap(([key, item]) => (item === undefined ? [] : [str(key), item])));
  }

  #source(source: PowerShellSource): string {
    const known = this.#sent.get(source);
    if (known !== undefined) return `r${known}`;
    const id = this.#sent.size;
    this.#sent.set(source, id);
    return this.#group(['name', source.name, 'text', source.text], String(id));
  }

  #group(items: readonly Sendable[], ending = ''): string {
    return ['(', ...items.map((item) => this.#tokens(item)), `)${ending}`].join(' ');
  }
}

/** Numbers get the types that Windows PowerShell gives those of JSON. */
function integer(value: bigint): string {
  const fits = (bits: number) => BigInt.asIntN(bits, value) === value;
  return `${fits(32) ? 'i' : fits(64) ? 'l' : fits(96) ? 'm' : 'd'}${value}`;
}

function fraction(float: Float): string {
  const text = str(float);
  return /^-?[\d.]+$/.test(text) ? `m${text}` : `d${float.value}`;
}

export async function* bodyLines(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncIterable<string> {
  let [pending, size]: [Uint8Array[], number] = [[], 0];
  for await (const chunk of chunks) {
    pending.push(chunk);
    size += chunk.length;
    if (size < BODY_LINE_BYTES) continue;
    let bytes = Buffer.concat(pending);
    for (; bytes.length >= BODY_LINE_BYTES; bytes = bytes.subarray(BODY_LINE_BYTES)) {
      yield `${bytes.toString('base64', 0, BODY_LINE_BYTES)}\n`;
    }
    [pending, size] = [[bytes], bytes.length];
  }
  yield `${Buffer.concat(pending).toString('base64')}\n.\n`;
}
