import { FettleError } from '../diagnostics/diagnostic.ts';

const MOST_HOSTS_IN_RANGE = 1_000_000;
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';
const RANGE = /\[(?:\d+:\d+|[a-z]:[a-z]|[\da-f]+:[\da-f]+)(?::\d+)?\]/gi;

export interface Address {
  readonly host: string;
  readonly port?: number;
}

/** A host name or IP address, perhaps with ranges and a port: `web[1:3]:22`, `[::1]:22`. Undefined for anything else. */
export function parseAddress(text: string): Address | undefined {
  const [, host = text, port] = /^\[(.+)\]:(\d+)$/.exec(text) ?? /^((?:[^:[\]]|\[[^\]]*\])*):(\d+)$/.exec(text) ?? [];
  const sample = host.replace(RANGE, '0');
  if (!isHostName(sample) && !isIpv6(sample)) return undefined;
  return port === undefined ? { host } : { host, port: Number(port) };
}

/** Like `parseAddress`, but what is not an address is taken whole as a name. */
export function splitPort(text: string): Address {
  return (text.includes(':') ? parseAddress(text) : undefined) ?? { host: text };
}

const isHostName = (text: string) => text.split('.').every((label) => /^(?!-)[-\p{L}\p{N}_]+(?<![-_])$/u.test(label));

function isIpv6(text: string): boolean {
  const halves = text.replace(/(?<=:)\d+\.\d+\.\d+\.\d+$/, '0:0').split('::');
  const groups = halves.flatMap((half) => (half === '' ? [] : half.split(':')));
  const complete = halves.length === 1 ? groups.length === 8 : halves.length === 2 && groups.length < 8;
  return complete && groups.every((group) => /^[\da-f]{1,4}$/i.test(group));
}

/** The names that `db[01:10]`, `db-[a:f]` or `db[0:20:5]` stands for. */
export function expandRanges(pattern: string): string[] {
  if (!pattern.includes('[')) return [pattern];
  let names = [''];
  for (const [index, part] of pattern.split(/\[([^\]]*)\]/).entries()) {
    if (index % 2 === 0 && part.includes('[')) throw badRange(pattern, 'its "[" is never closed');
    const endings = index % 2 ? expandRange(part, pattern, MOST_HOSTS_IN_RANGE / names.length) : [part];
    names = names.flatMap((name) => endings.map((ending) => name + ending));
  }
  return names;
}

function expandRange(range: string, pattern: string, limit: number): string[] {
  const [, start, last, stride = '1'] = /^(\d*|[a-z]):(\d+|[a-z])(?::(\d+))?$/i.exec(range) ?? [];
  const first = start || '0';
  const lettered = LETTERS.includes(first);
  const step = Number(stride);
  if (last === undefined || step === 0 || lettered !== LETTERS.includes(last)) {
    throw badRange(pattern, 'write it as [1:9], [01:20], [a:f] or, with a step, [0:20:5]');
  }
  const width = /^0./.test(first) ? first.length : 0;
  if (width > 0 && last.length !== width) throw badRange(pattern, 'with leading zeros, both ends need as many digits');
  const position = (end: string) => (lettered ? LETTERS.indexOf(end) : Number(end));
  if (lettered && position(first) > position(last)) throw badRange(pattern, 'it ends before it begins');
  const length = Math.floor((position(last) - position(first)) / step) + 1;
  if (length > limit) throw badRange(pattern, `it stands for more than ${MOST_HOSTS_IN_RANGE} hosts`);
  return Array.from({ length }, (_, index) => {
    const at = position(first) + index * step;
    return lettered ? LETTERS.charAt(at) : String(at).padStart(width, '0');
  });
}

function badRange(pattern: string, reason: string): FettleError {
  return new FettleError({ code: 'bad-host-range', summary: `"${pattern}" has a bad range: ${reason}` });
}
