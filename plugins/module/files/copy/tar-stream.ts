import { Readable } from 'node:stream';
import type { Input } from 'fettle/internal';
import { textToBytes } from 'fettle/plugin';
import { Header } from 'tar/header';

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

const BY_ROOT = { uid: 0, gid: 0, mtime: new Date(0) };

function headerOf({ path, mode, size }: TarFile): Buffer {
  const block = Buffer.alloc(BLOCK);
  const needsLongName = new Header({ ...BY_ROOT, path, mode, size, type: 'File' }).encode(block);
  return needsLongName ? Buffer.concat([...longName(path), block]) : block;
}

/** GNU's form holds plain bytes. bsdtar would convert a name in pax's form to the locale, and fail. */
function longName(path: string): Buffer[] {
  const name = textToBytes(`${path}\0`);
  const block = Buffer.alloc(BLOCK);
  new Header({ ...BY_ROOT, path: '././@LongLink', mode: 0, size: name.length, type: 'NextFileHasLongPath' }).encode(
    block,
  );
  return [block, name, Buffer.alloc(padding(name.length))];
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
