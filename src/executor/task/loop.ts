import { FettleError, type Report } from '../../diagnostics/diagnostic.ts';
import { keywordValue } from '../../playbook/keywords.ts';
import type { Loop, Task } from '../../playbook/task.ts';
import { checkVariableName } from '../../scopes/names.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { fromPlain } from '../../values/plain.ts';
import { withRenderedKey } from '../../values/template-keys.ts';
import { type Dict, isDict, isList, type List, typeName, type Value } from '../../values/value.ts';

export interface LoopPlan {
  readonly items: List;
  readonly itemVariable: string;
  readonly indexVariable: string | undefined;
  readonly extended: false | { readonly allItems: boolean };
  readonly pause: number;
}

export function planLoop(task: Task, loop: Loop, templar: Templar, report: Report): LoopPlan {
  const { control, span } = loop;
  const itemVariable = keywordValue(control, 'loop_var', templar) ?? 'item';
  const indexVariable = keywordValue(control, 'index_var', templar);
  checkVariableName(itemVariable, control.loop_var?.span);
  if (indexVariable !== undefined) checkVariableName(indexVariable, control.index_var?.span);
  if (templar.scope.get(itemVariable) !== undefined) {
    const summary = `the loop hides a variable that is already named "${itemVariable}"`;
    report({
      severity: 'warning',
      code: 'loop-variable-in-use',
      summary,
      span,
      hint: 'name another with loop_control.loop_var',
    });
  }
  const allItems = keywordValue(control, 'extended_allitems', templar) ?? true;
  const items = loop.lookup ? lookUp(task, loop.lookup, loop, templar) : renderList(loop, templar);
  const renderKey = (key: Value) => templar.render(key) ?? null;
  return {
    items: items.map((item) => (isDict(item) ? withRenderedKey(item, renderKey) : item)),
    itemVariable,
    indexVariable,
    extended: (keywordValue(control, 'extended', templar) ?? false) && { allItems },
    pause: keywordValue(control, 'pause', templar) ?? 0,
  };
}

function renderList({ value, span }: Loop, templar: Templar): List {
  const items = templar.renderItems(value) ?? null;
  if (isList(items)) return items;
  const hint = isDict(items)
    ? 'loop over a dict with the dict2items filter'
    : 'for a lookup, use query(), which always gives a list';
  throw new FettleError({
    code: 'loop-not-a-list',
    summary: `"loop" needs a list, but got ${typeName(items)}`,
    span,
    hint,
  });
}

function lookUp({ action }: Task, lookup: string, { value, span }: Loop, templar: Templar): List {
  if (!lookup.endsWith('first_found')) return templar.query(lookup, value, span);
  // As a loop, first_found looks in the folder that suits the action.
  return templar.with(new Map([['ansible_first_found_action', action]])).query(lookup, value, span);
}

export function loopVariables({ items, itemVariable, indexVariable, extended }: LoopPlan, index: number): Dict {
  const variables = new Map<Value, Value>([
    [itemVariable, items[index] ?? null],
    ['ansible_loop_var', itemVariable],
  ]);
  if (indexVariable) variables.set(indexVariable, index).set('ansible_index_var', indexVariable);
  if (!extended) return variables;
  const { length } = items;
  const position = fromPlain({
    index: index + 1,
    index0: index,
    first: index === 0,
    last: index === length - 1,
    length,
    revindex: length - index,
    revindex0: length - index - 1,
  });
  if (extended.allItems) position.set('allitems', items);
  if (index < length - 1) position.set('nextitem', items[index + 1] ?? null);
  if (index > 0) position.set('previtem', items[index - 1] ?? null);
  return variables.set('ansible_loop', position);
}
