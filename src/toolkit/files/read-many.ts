import { randomUUID } from 'node:crypto';
import { memoize } from '../../helpers/memoize.ts';
import type { ReadAll } from '../../session/host.ts';
import { joinScripts, Script, sh, shellFunctions } from '../../session/script.ts';
import { type ChecksumAlgorithm, execChecksum } from './checksum.ts';

/** The most of each file's content that is fetched, which keeps 64 files within the output that a host is always allowed. */
const MOST_BYTES = 120 * 1024;
/** A larger file takes too long to sum on a guess. */
const LARGEST_SUMMED = 4 << 20;

const many = shellFunctions(import.meta.dirname, 'many', [execChecksum]);

export interface Wish {
  /** Describes a path, leaves it in $located, and succeeds if it exists. */
  readonly script: Script;
  /** Prints further fields of a path that exists, once its status has been taken. */
  readonly afterStatus?: Script;
  /** So many bytes of a regular file are wanted. */
  readonly bytes: number;
  readonly sum: boolean;
  /** The same for all of a host's wishes. To wait for `host.system()` would let later scripts go first. */
  readonly statFormat: string;
}

export const keyOf = ({ script, afterStatus, bytes, sum }: Wish) => `${bytes} ${sum} ${script}\0${afterStatus}`;

/**
 * Gives for each wish the fields that a read of its own would print. Starting programs is most of a read's cost, so one
 * `stat`, one `head` and one checksum serve them all.
 */
export const readMany = memoize(
  (algorithm: ChecksumAlgorithm): ReadAll<Wish, Buffer> =>
    async (host, wishes) => {
      const format = wishes[0]?.statFormat ?? '';
      const mark = randomUUID();
      const most = Math.min(MOST_BYTES, Math.max(...wishes.map(({ bytes }) => bytes)));
      const parts = wishes.map((wish, index) => partsOf(wish, new Script(`found_${index}`), mark));
      const script = joinScripts([
        sh`${many('begin')}`,
        ...parts.map(({ before }) => before),
        sh`${many('stat')} ${format} ${LARGEST_SUMMED}; printf %s ${`${mark}.`}`,
        ...parts.flatMap(({ after }) => after ?? []),
        sh`${many('finish')} ${mark} ${most} ${algorithm}`,
      ]);
      const { rc, stdoutBytes } = await host.probe(script);
      return rc === 0 ? splitReplies(stdoutBytes.toString('latin1').split(mark), wishes) : [];
    },
);

function partsOf({ script, afterStatus, bytes, sum }: Wish, flag: Script, mark: string) {
  const enlist = sh`${many('enlist')} ${mark} ${bytes ? 'y' : ''} ${sum ? 'y' : ''}`;
  const before = sh`{ ${script}; } && ${enlist} || { printf %s ${`${mark}n`}; false; }`;
  if (!afterStatus) return { before };
  return {
    before: joinScripts([before, new Script(`${flag}=$?`)], '; '),
    after: sh`[ ${new Script(`"$${flag}"`)} != 0 ] || { ${afterStatus} :; }; printf %s ${`${mark}.`}`,
  };
}

/** A letter follows each wish's mark: `n`othing is there, read it `a`lone, a `f`ile, or `s`omething else. */
function splitReplies(pieces: readonly string[], wishes: readonly Wish[]): (Buffer | undefined)[] {
  const [statuses = '', ...late] = pieces.slice(wishes.length).map((piece) => piece.slice(1));
  const [heads = '', sums] = late.splice(wishes.filter(({ afterStatus }) => afterStatus).length);
  // A module's own script has ended the shell early.
  if (sums === undefined) return [];
  const [statusLines, contents, sumLines] = [statuses.split('\n'), heads.split('\n==> '), sums.split('\n')];
  const letters = wishes.map((_, index) => pieces[index + 1]?.[0]);
  // A file may hold what looks like one of head's headings.
  const isClear = contents.length === wishes.filter(({ bytes }, index) => bytes && letters[index] === 'f').length + 1;
  return wishes.map(({ afterStatus, bytes, sum }, index) => {
    const letter = letters[index];
    let reply = (pieces[index]?.slice(index === 0 ? 0 : 1) ?? '') + (afterStatus ? late.shift() : '');
    let isWhole = letter !== 'a';
    const status = letter === 'f' || letter === 's' ? statusLines.shift() : undefined;
    if (status) reply += `S${status}\0`;
    if (letter === 'f' && sum) {
      isWhole = Number.parseInt(status ?? '', 10) <= LARGEST_SUMMED;
      if (isWhole) reply += `H${sumLines.shift()}\0`;
    }
    if (letter === 'f' && bytes > 0) {
      const content = contents.shift()?.replace(/^[^\n]*\n/, '') ?? '';
      isWhole &&= isClear && (bytes <= MOST_BYTES || content.length < MOST_BYTES);
      reply += `C${content.slice(0, bytes)}\0`;
    }
    return isWhole ? Buffer.from(reply, 'latin1') : undefined;
  });
}
