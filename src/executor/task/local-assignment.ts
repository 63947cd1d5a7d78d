import { factsAsVariables, factsNamespace } from '../../scopes/host-memory.ts';
import type { Scope } from '../../template/model/contracts.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict } from '../../values/value.ts';
import type { Assignment, VariableManager } from '../../variables/manager.ts';

/** Lets whoever renders with `locals` see what a task has set, before the run has taken it over. */
export function assignLocally(
  { values, level, delegate }: Assignment,
  locals: Dict,
  scope: Scope,
  variables: Pick<VariableManager, 'isFixed'>,
): void {
  if (delegate === undefined && (level === 'facts' || level === 'cacheable')) {
    const known = scope.get('ansible_facts');
    locals.set('ansible_facts', new Map([...(isDict(known) ? known : []), ...factsNamespace(values)]));
  }
  for (const [name, value] of level === 'facts' ? factsAsVariables(values) : values) {
    if (!variables.isFixed(str(name))) locals.set(name, value);
  }
}
