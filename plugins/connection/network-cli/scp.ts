// SCP for one file. Each side answers with a zero byte, or with another byte and a line that says what is wrong.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { FileRefused, shellQuote } from 'fettle/internal';
import { type Channel, ModuleFailure } from 'fettle/plugin';

const OK = '\0';
const LONGEST_LINE = 4096;

export const scpCommand = (direction: '-f' | '-t', path: string): string =>
  `scp ${direction} ${shellQuote(path.replace(/^-/, './-'))}`;

class Replies {
  readonly #chunks: AsyncIterator<Buffer>;
  #rest: Buffer = Buffer.alloc(0);
  #complaint = '';

  constructor(private readonly channel: Channel) {
    this.#chunks = channel.stdout[Symbol.asyncIterator]();
    channel.stderr.on('data', (text) => {
      this.#complaint = (this.#complaint + text).slice(-LONGEST_LINE);
    });
  }

  async take(most: number): Promise<Buffer> {
    while (this.#rest.length === 0) {
      const { value, done } = await this.#chunks.next();
      if (done) {
        const reason = (await this.channel.closed)?.message ?? this.#complaint.trim();
        throw new ModuleFailure(`the device ended the transfer${reason && `: ${reason}`}`);
      }
      this.#rest = value;
    }
    const taken = this.#rest.subarray(0, most);
    this.#rest = this.#rest.subarray(most);
    return taken;
  }

  /** Gives the rest of a line that starts with `wanted`. A zero byte stands alone. */
  async expect(wanted: string): Promise<string> {
    const first = String(await this.take(1));
    if (first === OK && wanted === OK) return '';
    const bytes: Buffer[] = [];
    while (bytes.length < LONGEST_LINE && String(bytes.at(-1)) !== '\n') bytes.push(await this.take(1));
    const line = String(Buffer.concat(bytes)).trimEnd();
    if (first === wanted) return line;
    if (first === '\x01' || first === '\x02') throw new FileRefused(line);
    throw new ModuleFailure(`the device does not speak SCP, and said: ${first}${line}`, {}, 'turn its SCP server on');
  }
}

/** The name that the device gives the file is not used. */
export async function* scpDownload(channel: Channel): AsyncGenerator<Buffer> {
  const replies = new Replies(channel);
  channel.stdin.write(OK);
  const header = await replies.expect('C');
  let left = Number(/^\d+ (\d+) /.exec(header)?.[1]);
  if (Number.isNaN(left)) throw new ModuleFailure(`the device gave no size for the file: ${header}`);
  channel.stdin.write(OK);
  while (left > 0) {
    const chunk = await replies.take(left);
    left -= chunk.length;
    yield chunk;
  }
  await replies.expect(OK);
  channel.stdin.end(OK);
}

export async function scpUpload(channel: Channel, local: string, remote: string, onProgress: () => void) {
  const replies = new Replies(channel);
  const { size } = await stat(local);
  await replies.expect(OK);
  channel.stdin.write(`C0644 ${size} ${basename(remote.replace(/.*:|\n/g, '')) || basename(local)}\n`);
  await replies.expect(OK);
  if (size > 0) {
    const content = createReadStream(local, { end: size - 1 }).on('data', onProgress);
    await pipeline(content, channel.stdin, { end: false });
  }
  channel.stdin.write(OK);
  await replies.expect(OK);
  channel.stdin.end();
}
