import { randomBytes } from 'node:crypto';
import type { ReadOnlyHost } from '../../session/host.ts';
import { joinScripts, type Script, sh } from '../../session/script.ts';
import { statFormat } from './status.ts';

/**
 * The most of each file's content that is fetched ahead, which keeps 64 files within the output that every host is
 * always allowed. A reply this long may have been cut, and is not used.
 */
export const LARGEST_AHEAD = 120 * 1024;

/**
 * Runs scripts that each describe a path, leave it in $located and succeed if it exists. Each reply is a script's output and
 * then its path's status. Equal scripts run once, and one stat serves all: starting it is most of a read's cost.
 */
export async function readMany(host: ReadOnlyHost, scripts: readonly Script[]): Promise<(Buffer | undefined)[]> {
  const distinct = [...new Map(scripts.map((script) => [script.text, script])).values()];
  const end = randomBytes(12).toString('hex');
  const parts = distinct.map(
    (script) => sh`if ${script}; then set -- "$@" "$located"; printf %s ${`${end}y`}; else printf %s ${`${end}n`}; fi`,
  );
  const statAll = sh`[ $# = 0 ] || exec stat ${statFormat(await host.system())} "$@"`;
  const { rc, stdoutBytes } = await host.probe(joinScripts([...parts, statAll]));
  const replies = rc === 0 ? splitReplies(stdoutBytes, end) : [];
  const whole = replies.map((reply) => (reply.length < LARGEST_AHEAD ? reply : undefined));
  const byText = new Map(distinct.map(({ text }, index) => [text, whole[index]]));
  return scripts.map(({ text }) => byText.get(text));
}

function splitReplies(output: Buffer, end: string): Buffer[] {
  const pieces = output.toString('latin1').split(new RegExp(`${end}([yn])`));
  const statuses = (pieces.pop() ?? '').split('\n').values();
  const replies: Buffer[] = [];
  for (let index = 0; index < pieces.length; index += 2) {
    const status = pieces[index + 1] === 'y' ? statuses.next().value : '';
    replies.push(Buffer.from(`${pieces[index]}${status}`, 'latin1'));
  }
  return replies;
}
