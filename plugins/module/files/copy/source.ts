import { createHash } from 'node:crypto';
import { createReadStream, readFileSync, type Stats, statSync } from 'node:fs';
import { open as openFile } from 'node:fs/promises';
import { checksumOf, type Input, isVault, PERMISSION_BITS } from 'fettle/internal';
import { type Controller, ModuleFailure, messageOf, textToBytes } from 'fettle/plugin';

/** Bytes on the controller that are to become a file on a host. */
export interface Source {
  readonly size: number;
  /** For `mode: preserve`. */
  readonly mode: number;
  /** SHA-1. */
  checksum(): string | Promise<string>;
  /** In memory if it is small. */
  open(): Input;
}

export function sourceOfBytes(bytes: Buffer, mode = 0o600): Source {
  const checksum = checksumOf(bytes);
  return { size: bytes.length, mode, checksum: () => checksum, open: () => bytes };
}

/** Larger files are streamed. */
const LARGEST_IN_MEMORY = 1024 * 1024;
const CHUNK_SIZE = 256 * 1024;

/** Names that are not UTF-8 reach the file system only as bytes. */
export const onDisk = textToBytes;

/** An error of the file system as a task's failure. Any other stays as it is. */
export function accessFailure(path: string, error: unknown): unknown {
  if (!(error instanceof Error && 'errno' in error)) return error;
  return new ModuleFailure(`cannot use ${path} on the controller: ${messageOf(error)}`);
}

export function explainAccess<T>(path: string, access: () => T): T {
  try {
    return access();
  } catch (error) {
    throw accessFailure(path, error);
  }
}

export const statLocal = (path: string): Stats => explainAccess(path, () => statSync(onDisk(path)));

interface Known {
  readonly version: string;
  readonly source: Source;
}

/**
 * Every host that gets the same file shares one reading of it. Only its size and checksum are kept. The settings stand
 * for the run, since a task that is tried before its turn gets a controller of its own.
 */
const known = new WeakMap<Controller['settings'], Map<string, Known>>();

export function sourceOfFile(path: string, decrypt: boolean, controller: Controller, status = statLocal(path)): Source {
  // A common way to ask for an empty file.
  if (path === '/dev/null') return sourceOfBytes(Buffer.alloc(0), status.mode & PERMISSION_BITS);
  if (!status.isFile()) throw new ModuleFailure(`${path} on the controller is not a regular file`);
  const sources = known.get(controller.settings) ?? new Map<string, Known>();
  const version = `${status.ino} ${status.size} ${status.ctimeMs} ${decrypt}`;
  const earlier = sources.get(path);
  if (earlier?.version === version) return earlier.source;
  const source = examine(path, status, decrypt, controller);
  known.set(controller.settings, sources.set(path, { version, source }));
  return source;
}

function examine(path: string, status: Stats, decrypt: boolean, { files }: Controller): Source {
  const mode = status.mode & PERMISSION_BITS;
  const read = () => explainAccess(path, () => readFileSync(onDisk(path)));
  const bytes = status.size <= LARGEST_IN_MEMORY ? read() : undefined;
  if (decrypt && (bytes ? isVault(bytes) : files.isEncrypted(path))) return sourceOfBytes(files.readBytes(path), mode);
  if (!bytes) return streamed(path, status.size, mode);
  const checksum = checksumOf(bytes);
  return { size: bytes.length, mode, checksum: () => checksum, open: read };
}

function streamed(path: string, size: number, mode: number): Source {
  const open = () => createReadStream(onDisk(path), { highWaterMark: CHUNK_SIZE });
  let checksum: Promise<string> | undefined;
  return { size, mode, checksum: () => (checksum ??= checksumOfFile(path)), open: () => ({ size, open }) };
}

/** One buffer is reused, so that a large file makes no garbage. */
export async function checksumOfFile(path: string, algorithm = 'sha1'): Promise<string> {
  const hash = createHash(algorithm);
  const buffer = Buffer.allocUnsafe(LARGEST_IN_MEMORY);
  const file = await openFile(onDisk(path));
  try {
    for (let read = await file.read({ buffer }); read.bytesRead > 0; read = await file.read({ buffer })) {
      hash.update(buffer.subarray(0, read.bytesRead));
    }
  } finally {
    await file.close();
  }
  return hash.digest('hex');
}
