const START = 0x1e;
const END = 0x3b;
const NOTHING = Buffer.alloc(0);
/** Far more than any real marker, so that a host cannot make the scanner hold on to its output. */
const LONGEST_MARKER = 256;

/** Whoever the bytes of a stream belong to at present. */
export interface Listener {
  /** `\036` and the request's random tag. A marker is this, a letter, a value and a semicolon. */
  readonly prefix: Buffer;
  data(chunk: Buffer): void;
  marker(kind: string, value: string): void;
}

export const markerPrefix = (tag: string): Buffer => Buffer.from(`\x1e${tag}`, 'latin1');

/** Splits a byte stream into data and markers, however it is cut into chunks. */
export class MarkerScanner {
  #held: Buffer = NOTHING;

  /** `current` is asked again after each marker, which may have ended a reply. */
  constructor(
    private readonly current: () => Listener | undefined,
    private readonly unclaimed: (chunk: Buffer) => void,
  ) {}

  feed(chunk: Buffer): void {
    let rest = this.#held.length > 0 ? Buffer.concat([this.#held, chunk]) : chunk;
    this.#held = NOTHING;
    while (rest.length > 0) {
      const listener = this.current();
      if (!listener) {
        this.unclaimed(rest);
        return;
      }
      rest = this.#deliver(rest, listener);
    }
  }

  /** Passes on everything up to and including the next marker, and gives what follows it. */
  #deliver(bytes: Buffer, listener: Listener): Buffer {
    const { prefix } = listener;
    const found = bytes.indexOf(prefix);
    const start = found >= 0 ? found : startOfPartial(bytes, prefix);
    if (start > 0) listener.data(bytes.subarray(0, start));
    const end = found >= 0 ? bytes.indexOf(END, found) : -1;
    if (end < 0) {
      if (bytes.length - start > LONGEST_MARKER) listener.data(bytes.subarray(start));
      else if (start < bytes.length) this.#held = Buffer.from(bytes.subarray(start));
      return NOTHING;
    }
    const text = bytes.toString('latin1', found + prefix.length, end);
    listener.marker(text.charAt(0), text.slice(1));
    return bytes.subarray(end + 1);
  }
}

/** Where the bytes end in the beginning of `prefix`; their length if they do not. */
function startOfPartial(bytes: Buffer, prefix: Buffer): number {
  const tail = bytes.subarray(1 - prefix.length);
  const start = tail.lastIndexOf(START);
  const isPartial = start >= 0 && tail.subarray(start).equals(prefix.subarray(0, tail.length - start));
  return isPartial ? bytes.length - tail.length + start : bytes.length;
}
