import type { Settings } from '../config/settings.ts';
import type { Report } from '../diagnostics/diagnostic.ts';

/** The name with `_` for each character that a variable's name could not have there. */
export function safeGroupName(name: string): string {
  return /^[A-Za-z_]\w*$/.test(name) ? name : name.replace(/^\p{Nd}|[^\p{L}\p{N}_]/gu, '_');
}

/** The name that a group goes by, under `force_valid_group_names`. */
export function acceptGroupName(name: string, policy: Settings['forceValidGroupNames'], report: Report): string {
  const safe = policy === 'ignore' ? name : safeGroupName(name);
  if (safe === name || policy === 'silently') return safe;
  const replace = policy === 'always';
  report({
    severity: 'warning',
    code: 'invalid-group-name',
    summary: `some group names hold characters other than letters, digits and "_"${replace ? ', which were replaced' : ''}`,
    hint: `set force_valid_group_names to "${replace ? 'silently' : 'ignore'}" to accept that`,
  });
  return replace ? safe : name;
}
