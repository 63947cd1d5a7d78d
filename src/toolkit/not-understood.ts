import { ModuleFailure } from '../plugin/module.ts';

/** For an answer that fits none of the known ones. Taking it for "nothing to do" would report success for a guess. */
export function notUnderstood(
  program: string,
  said: string,
  hint = `the host's ${program} may be a wrapper, or be set to print less or in another language`,
): ModuleFailure {
  const shown = said.trim().slice(-1000) || 'it printed nothing';
  return new ModuleFailure(`fettle does not understand the answer of ${program}: ${shown}`, {}, hint);
}
