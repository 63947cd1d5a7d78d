import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { FileRefused, type FileTransfer } from 'fettle/internal';
import { type Connection, ModuleFailure, Unsupported } from 'fettle/plugin';
import { scpCommand, scpDownload, scpUpload } from './scp.ts';

/** SFTP's statuses for a file that is missing, forbidden, or otherwise not to be had. */
const SFTP_REFUSALS: unknown[] = [2, 3, 4];

/** Copies one file, and fails once the device has been silent for `seconds`. The caller closes the connection. */
export async function transfer(connection: Connection, file: FileTransfer, seconds: number, signal: AbortSignal) {
  let giveUp = (_reason: unknown) => {};
  const givenUp = new Promise<never>((_, reject) => {
    giveUp = reject;
  });
  const summary = `command timeout triggered, timeout value is ${seconds} secs.`;
  const timer = setTimeout(() => giveUp(new ModuleFailure(summary)), seconds * 1000);
  const over = new AbortController();
  const abort = () => giveUp(signal.reason);
  signal.addEventListener('abort', abort);
  try {
    const copy = file.protocol === 'scp' ? withScp : withSftp;
    await Promise.race([copy(connection, file, () => timer.refresh(), over.signal), givenUp]);
  } finally {
    over.abort();
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
  }
}

async function withScp(
  connection: Connection,
  { direction, local, remote }: FileTransfer,
  onProgress: () => void,
  stopped: AbortSignal,
) {
  const channel = await connection.open(scpCommand(direction === 'get' ? '-f' : '-t', remote), { terminal: false });
  // The ssh program lasts as long as its channel does.
  stopped.addEventListener('abort', channel.destroy);
  if (direction === 'put') await scpUpload(channel, local, remote, onProgress);
  else await save(scpDownload(channel), local, onProgress);
}

async function withSftp(connection: Connection, { direction, local, remote }: FileTransfer, onProgress: () => void) {
  if (!connection.sftp) throw new Unsupported('SFTP does not work through the ssh program', 'use protocol: scp');
  const sftp = await connection.sftp();
  try {
    // Hanging up fails the request that closes the file, which by then is whole.
    if (direction === 'get')
      await save(
        sftp.createReadStream(remote).on('error', () => {}),
        local,
        onProgress,
      );
    else
      await promisify((done: (error?: Error | null) => void) =>
        sftp.fastPut(local, remote, { step: onProgress }, done),
      )();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new (SFTP_REFUSALS.includes(code) ? FileRefused : ModuleFailure)(`${remote}: ${message}`);
  }
}

async function save(content: AsyncIterable<Buffer>, path: string, onProgress: () => void): Promise<void> {
  async function* watched() {
    for await (const chunk of content) {
      onProgress();
      yield chunk;
    }
  }
  await pipeline(watched, createWriteStream(path, { mode: 0o600 }));
}
