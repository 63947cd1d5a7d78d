import { randomUUID } from 'node:crypto';
import type { ReadOnlyHost } from '../../session/host.ts';
import { joinScripts, type Script, sh, shellFunctions } from '../../session/script.ts';
import { execChecksum } from './checksum.ts';
import { statFormat } from './status.ts';

/** The most of each file's content that is fetched, which keeps 64 files within the output that a host is always allowed. */
const MOST_BYTES = 120 * 1024;

const many = shellFunctions(import.meta.dirname, 'many', [execChecksum]);

export interface Wish {
  /** Describes a path, leaves it in $located, and succeeds if it exists. */
  readonly script: Script;
  /** So many bytes of a regular file are wanted. */
  readonly bytes: number;
  readonly sha1: boolean;
}

export const keyOf = ({ script, bytes, sha1 }: Wish) => `${bytes} ${sha1} ${script.text}`;

/**
 * Gives for each wish what a read of its own would print. Starting programs is most of a read's cost, so one `stat`,
 * one `head` and one checksum serve them all.
 */
export async function readMany(host: ReadOnlyHost, wishes: readonly Wish[]): Promise<(Buffer | undefined)[]> {
  const mark = randomUUID();
  const most = Math.min(MOST_BYTES, Math.max(...wishes.map(({ bytes }) => bytes)));
  const parts = wishes.map(
    ({ script, bytes, sha1 }) =>
      sh`if ${script}; then ${many('enlist')} ${mark} ${bytes ? 'y' : ''} ${sha1 ? 'y' : ''}; else printf %s ${`${mark}n`}; fi`,
  );
  const finish = sh`${many('finish')} ${mark} ${most} ${statFormat(await host.system())}`;
  const { rc, stdoutBytes } = await host.probe(joinScripts([sh`${many('begin')}`, ...parts, finish]));
  return rc === 0 ? splitReplies(stdoutBytes.toString('latin1').split(mark), wishes) : [];
}

/** A letter follows each mark: `n`othing is there, read it `a`lone, a `f`ile, or `s`omething else. */
function splitReplies(pieces: readonly string[], wishes: readonly Wish[]): (Buffer | undefined)[] {
  const [heads = '', sums = '', statuses = ''] = pieces.slice(wishes.length).map((piece) => piece.slice(1));
  const [contents, sumLines, statusLines] = [heads.split('\n==> '), sums.split('\n'), statuses.split('\n')];
  const letters = wishes.map((_, index) => pieces[index + 1]?.[0]);
  // A file may hold what looks like one of head's headings.
  const isClear = contents.length === wishes.filter(({ bytes }, index) => bytes && letters[index] === 'f').length + 1;
  return wishes.map(({ bytes, sha1 }, index) => {
    if (letters[index] === 'a') return undefined;
    let reply = pieces[index]?.slice(index === 0 ? 0 : 1) ?? '';
    const status = letters[index] === 'n' ? '' : statusLines.shift();
    if (letters[index] === 'f' && sha1) reply += `H${sumLines.shift()}\0`;
    if (letters[index] === 'f' && bytes > 0) {
      const content = contents.shift()?.replace(/^[^\n]*\n/, '') ?? '';
      if (!isClear || (bytes > MOST_BYTES && content.length >= MOST_BYTES)) return undefined;
      reply += `C${content.slice(0, bytes)}\0`;
    }
    return Buffer.from(reply + status, 'latin1');
  });
}
