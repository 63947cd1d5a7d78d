import { Readable } from 'node:stream';
import type { Input } from 'fettle/plugin';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';

export interface TarFile {
  readonly path: string;
  readonly mode?: number;
  readonly size: number;
  read(): Uint8Array;
}

const BLOCK = 512;
/** Small files travel in pieces of about this size, since each write to the connection has a cost. */
const CHUNK_SIZE = 128 * 1024;

const padding = (size: number) => -size & (BLOCK - 1);

function headerOf({ path, mode, size }: TarFile): Buffer {
  const header = new Header({ path, mode, size, type: 'File', uid: 0, gid: 0, mtime: new Date(0) });
  const block = Buffer.alloc(BLOCK);
  const needsLongName = header.encode(block);
  return needsLongName ? Buffer.concat([new Pax({ path }).encode(), block]) : block;
}

/** A tar archive of known size. Each file is read when its turn comes. */
export function tarStream(files: readonly TarFile[]): Input {
  const members = files.map((file) => ({ file, header: headerOf(file) }));
  const size = members.reduce(
    (sum, { file, header }) => sum + header.length + file.size + padding(file.size),
    2 * BLOCK,
  );
  function* chunks() {
    let parts: Uint8Array[] = [];
    let length = 0;
    for (const { file, header } of members) {
      parts.push(header, file.read(), Buffer.alloc(padding(file.size)));
      length += header.length + file.size;
      if (length < CHUNK_SIZE) continue;
      yield Buffer.concat(parts);
      [parts, length] = [[], 0];
    }
    yield Buffer.concat([...parts, Buffer.alloc(2 * BLOCK)]);
  }
  return { size, open: () => Readable.from(chunks(), { objectMode: false }) };
}
