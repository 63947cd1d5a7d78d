import { ModuleFailure, type ReadOnlyHost, sh } from 'fettle/plugin';

// A zip archive's own list of members, as PKWARE's APPNOTE.TXT lays it out. What unzip prints of it depends on the
// program, its version and the locale, and loses characters.

export interface ZipEntry {
  readonly rawName: Buffer;
  /** The archive says that `rawName` is UTF-8. */
  readonly isUtf8: boolean;
  /** Some Windows programs add the name in UTF-8 to one in their code page. */
  readonly unicodeName?: Buffer;
  /** The number of the system that made it. */
  readonly system: number;
  /** As `st_mode`, where the maker stored one. */
  readonly unixMode: number;
  readonly size: number;
  readonly crc: number;
  /** Seconds since 1970. Unless `isUtc`, by the clock of whoever unpacks it. */
  readonly time: { readonly seconds: number; readonly isUtc: boolean };
  /** Where its record starts in the directory, and its own header in the file. */
  readonly recordAt: number;
  readonly headerAt: number;
}

export interface ZipDirectory {
  /** Where it starts in the file. */
  readonly start: number;
  readonly bytes: Buffer;
  readonly entries: readonly ZipEntry[];
}

export const UNIX = 3;
/** The fixed parts, which the name follows. */
export const RECORD_SIZE = 46;
export const HEADER_SIZE = 30;

const RECORD = 0x02014b50;
const END = Buffer.from('PK\x05\x06', 'latin1');
const END_64 = Buffer.from('PK\x06\x06', 'latin1');
const LOCATOR_64 = Buffer.from('PK\x06\x07', 'latin1');
const LOCATOR_SIZE = 20;
const EXTRA = { zip64: 0x0001, time: 0x5455, unicodeName: 0x7075 };
const IN_ZIP64_FIELD = 0xffffffff;
const UTF8_FLAG = 1 << 11;

/** More than the longest comment, which follows the end record. Most archives' whole directories fit in it too. */
const TAIL_SIZE = 128 * 1024;

const damaged = () => new ModuleFailure('it is not a zip archive, or it is damaged');

async function lastBytes(host: ReadOnlyHost, path: string, count: number): Promise<Buffer> {
  const { rc, stdoutBytes, stderr } = await host.probe(sh`exec tail -c ${count} ${path}`);
  if (rc !== 0) throw new ModuleFailure(`cannot read it: ${stderr.trim()}`);
  return stdoutBytes;
}

/** One round trip, or two for an archive of over a thousand members. */
export async function readDirectory(host: ReadOnlyHost, path: string, fileSize: number): Promise<ZipDirectory> {
  const tail = await lastBytes(host, path, TAIL_SIZE);
  const { fromEnd, size, offset } = unlessCutShort(() => locateDirectory(tail));
  if (fromEnd > fileSize) throw damaged();
  const rest = fromEnd > tail.length ? await lastBytes(host, path, fromEnd) : tail.subarray(-fromEnd);
  const [start, bytes] = [fileSize - fromEnd, rest.subarray(0, size)];
  // Offsets may leave out a program that comes before the archive.
  return { start, bytes, entries: unlessCutShort(() => parseRecords(bytes, start - offset)) };
}

function unlessCutShort<T>(parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    throw error instanceof RangeError ? damaged() : error;
  }
}

const uint64 = (bytes: Buffer, at: number) => Number(bytes.readBigUInt64LE(at));

function locateDirectory(tail: Buffer) {
  const end = tail.lastIndexOf(END);
  if (end < 0) throw damaged();
  const isZip64 = end >= LOCATOR_SIZE && tail.subarray(end - LOCATOR_SIZE, end - LOCATOR_SIZE + 4).equals(LOCATOR_64);
  const at = isZip64 ? tail.lastIndexOf(END_64, end - LOCATOR_SIZE) : end;
  if (at < 0) throw damaged();
  const size = isZip64 ? uint64(tail, at + 40) : tail.readUInt32LE(at + 12);
  const offset = isZip64 ? uint64(tail, at + 48) : tail.readUInt32LE(at + 16);
  return { fromEnd: tail.length - at + size, size, offset };
}

function parseRecords(directory: Buffer, shift: number): ZipEntry[] {
  const entries: ZipEntry[] = [];
  for (let recordAt = 0; recordAt < directory.length; ) {
    const record = directory.subarray(recordAt);
    const nameEnd = RECORD_SIZE + record.readUInt16LE(28);
    const extraEnd = nameEnd + record.readUInt16LE(30);
    if (record.readUInt32LE(0) !== RECORD || extraEnd > record.length) throw damaged();
    const extras = parseExtras(record.subarray(nameEnd, extraEnd));
    const [size = 0, , offset = 0] = widened([24, 20, 42], record, extras.get(EXTRA.zip64));
    entries.push({
      rawName: record.subarray(RECORD_SIZE, nameEnd),
      isUtf8: (record.readUInt16LE(8) & UTF8_FLAG) !== 0,
      // A version and a checksum come first.
      unicodeName: extras.get(EXTRA.unicodeName)?.subarray(5),
      system: record.readUInt8(5),
      unixMode: record.readUInt16LE(40),
      size,
      crc: record.readUInt32LE(16),
      time: timeOf(record, extras.get(EXTRA.time)),
      recordAt,
      headerAt: offset + shift,
    });
    recordAt += extraEnd + record.readUInt16LE(32);
  }
  return entries;
}

function parseExtras(bytes: Buffer): Map<number, Buffer> {
  const fields = new Map<number, Buffer>();
  for (let at = 0; at + 4 <= bytes.length; at += 4 + bytes.readUInt16LE(at + 2)) {
    fields.set(bytes.readUInt16LE(at), bytes.subarray(at + 4, at + 4 + bytes.readUInt16LE(at + 2)));
  }
  return fields;
}

/** The numbers at these places. Those that do not fit there follow one another in the zip64 field. */
function widened(places: readonly number[], record: Buffer, zip64: Buffer | undefined): number[] {
  let taken = 0;
  return places
    .map((place) => record.readUInt32LE(place))
    .map((number) => (number === IN_ZIP64_FIELD && zip64 ? uint64(zip64, 8 * taken++) : number));
}

function timeOf(record: Buffer, exact: Buffer | undefined): ZipEntry['time'] {
  if (exact && exact.length >= 5 && exact.readUInt8(0) & 1) return { seconds: exact.readUInt32LE(1), isUtc: true };
  const [clock, date] = [record.readUInt16LE(12), record.readUInt16LE(14)];
  const day = [1980 + (date >> 9), ((date >> 5) & 15) - 1, date & 31] as const;
  return { seconds: Date.UTC(...day, clock >> 11, (clock >> 5) & 63, (clock & 31) * 2) / 1000, isUtc: false };
}
