// Programs that failed, or gave an answer that makes no sense.
import { ModuleFailure, type Plan } from '../plugin/module.ts';
import type { Command } from '../session/host.ts';
import type { Reply } from '../session/reply.ts';
import { type Script, type ShellValue, sh } from '../session/script.ts';
import type { PlainObject } from '../values/plain.ts';

/** Ends a script with a message. Some shells' `echo` would read the backslashes in it as escapes. */
export const failWith = (message: ShellValue, rc = 1): Script => sh`{ printf '%s\n' ${message} >&2; exit ${rc}; }`;

/** A reply's text, as fields of a result. */
export const outputOf = ({ stdout, stderr }: Reply) => ({ stdout, stderr });

/** Fails with a reply's exit code and output beside the message. */
const replyFailure = (message: string, reply: Reply, fields: PlainObject = {}): ModuleFailure =>
  new ModuleFailure(message, { rc: reply.rc, ...outputOf(reply), ...fields });

export const commandFailure = ({ argv }: Command, reply: Reply, fields?: PlainObject): ModuleFailure =>
  replyFailure(`'${argv.join(' ')}' failed: ${reply.complaint}`, reply, fields);

/** A plan's `explain`, which puts what was being done before the program's own words. */
export function failedTo(what: string): NonNullable<Plan['explain']> {
  return ({ message, reply }) => replyFailure(`Unable to ${what}: ${message}`, reply);
}

/** For an answer that fits none of the known ones. Taking it for "nothing to do" would report success for a guess. */
export function notUnderstood(
  program: string,
  said: string,
  hint = `the host's ${program} may be a wrapper, or be set to print less or in another language`,
): ModuleFailure {
  const shown = said.trim().slice(-1000) || 'it printed nothing';
  return new ModuleFailure(`fettle does not understand the answer of ${program}: ${shown}`, {}, hint);
}
