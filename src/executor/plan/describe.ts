import { messageOf } from '../../diagnostics/diagnostic.ts';
import { maskDiff } from '../../events/masking/mask-event.ts';
import { maskDict } from '../../events/masking/mask-value.ts';
import { Masker } from '../../events/masking/masker.ts';
import { dumpJson } from '../../formats/json/dump.ts';
import { FREE_FORM } from '../../playbook/invocation.ts';
import { keywordValue } from '../../playbook/keywords.ts';
import type { Task } from '../../playbook/task.ts';
import type { Styled } from '../../plugin/callback.ts';
import type { Diff } from '../../plugin/events.ts';
import { jsonDocument, renderDiffs } from '../../plugin/render-diff.ts';
import { oneLine } from '../../plugin/review.ts';
import { isPasswordName } from '../../secrets/password-names.ts';
import { asWritten } from '../../values/deferred.ts';
import { str } from '../../values/repr.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { Job } from '../task/job.ts';
import { tryRendering } from '../task/lenient.ts';
import { listedIn } from './change.ts';
import { learnPasswords, masked, withoutSecretLines } from './secrecy.ts';
import { type Call, hasFailed, type Trial } from './trial.ts';

export const line = (text: string, tone?: Styled['tone']): Styled => ({ text: `${text}\n`, tone });

export const textOf = (lines: readonly Styled[]): string => lines.map(({ text }) => text).join('');

/** What a reviewer is shown of a call: its arguments, and what its trial found. `read` are the variables that it used. */
export async function describeCall(made: Call, read: Iterable<string>, trial?: Trial): Promise<Styled[]> {
  const { job, call, surroundings } = made;
  const { secrets, settings } = job.services.project;
  const { templar, outcome } = surroundings;
  if (call.noLog || outcome.noLog) return [line(`${call.callee.name}: (hidden by no_log)`)];
  if ((await tryRendering(templar, () => keywordValue(job.task.lineage.keywords, 'diff', templar))) === false) {
    return [line(`${call.callee.name}: (hidden by diff: false)`)];
  }
  for (const name of [...read]) {
    const value = isPasswordName(name)
      ? await tryRendering(templar, () => templar.variable(name))
      : templar.scope.get(name);
    learnPasswords(name, value ?? null, secrets);
  }
  learnPasswords(null, call.args, secrets);
  secrets.openAll();
  const masker = Masker.of(secrets);
  const diffs = (trial?.diffs ?? []).map((diff) => withPlainHeaders(maskDiff(diff, masker)));
  // A secret of several lines is known only as long as it has them.
  const inOneLine = (text: string) => oneLine(masked(text, secrets));
  const isListed = trial?.proposals.some(({ kind, extent }) => kind === 'program' && extent?.length);
  const reason = trial && hasFailed(trial) && (trial.thrown ? messageOf(trial.thrown.error) : trial.result.get('msg'));
  const lines = [
    line(invocationOf(call.callee.name, maskDict(shownArguments(made), masker, 'variables'))),
    ...(call.delegate ? [line(inOneLine(`on ${call.delegate.name}`))] : []),
    ...(call.connection.become ? [line(inOneLine(`as ${call.connection.become_user ?? settings.becomeUser}`))] : []),
    ...(call.environment instanceof Map && call.environment.size > 0
      ? [line(inOneLine(`with the environment variables ${[...call.environment.keys()].join(', ')}`))]
      : []),
    ...(trial ? listedIn(trial).map(({ text }) => line(inOneLine(text), 'changed')) : []),
    ...(isListed
      ? []
      : withoutSecretLines(renderDiffs(diffs, { document: jsonDocument }, settings.diffContext), diffs)),
    ...(reason
      ? [line(setIn(masked(`fails in check mode, as the host is now: ${str(reason)}`, secrets)), 'error')]
      : []),
  ];
  return lines.map(({ text, tone }) => ({ text: masked(text.endsWith('\n') ? text : `${text}\n`, secrets), tone }));
}

const withPlainHeaders = (diff: Diff): Diff => ({
  ...diff,
  beforeHeader: diff.beforeHeader && oneLine(diff.beforeHeader),
  afterHeader: diff.afterHeader && oneLine(diff.afterHeader),
});

/** Further lines are set in, so that none can pass for a line of a diff. */
export const setIn = (text: string): string => text.trimEnd().replaceAll('\n', '\n  ');

/** For a task whose arguments could not be worked out. */
export function describeAsWritten({ action, invocation, lineage: { keywords } }: Task, { services }: Job): Styled {
  const { secrets, settings } = services.project;
  const mayBeHidden = (keywords.no_log?.value ?? settings.noLog) !== false || (keywords.diff?.value ?? true) !== true;
  if (mayBeHidden) return line(`${action}: (hidden)`);
  const args = maskDict(asWritten(invocation.args), Masker.of(secrets), 'variables');
  return line(masked(invocationOf(action, args), secrets));
}

/** Without those that the module keeps out of `invocation`, as `copy` does a file's text. */
function shownArguments({ call: { callee, args } }: Call): Dict {
  const hidden = callee.module?.invocation || {};
  return new Map([...args].filter(([name]) => hidden[str(name)] !== null));
}

function invocationOf(action: string, args: Dict): string {
  const written = (value: Value) =>
    typeof value === 'string' && /^[^\s"]+$/.test(value)
      ? value
      : dumpJson(value, { ensureAscii: false, lenient: true });
  const words = Array.from(args, ([name, value]) =>
    name === FREE_FORM ? str(value) : `${str(name)}=${written(value)}`,
  );
  return `${action}: ${setIn(words.join(' '))}`;
}
