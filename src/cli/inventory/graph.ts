import type { Group } from '../../inventory/group.ts';
import { compareText } from '../../text/strings.ts';
import { Vaulted } from '../../values/deferred.ts';
import { str } from '../../values/repr.ts';
import type { Dict } from '../../values/value.ts';
import type { InventoryView } from './view.ts';

export function drawGraph(view: InventoryView, top: Group, withVariables: boolean): string {
  const lines: string[] = [];
  const add = (text: string, depth: number) => lines.push(depth === 0 ? text : `${'  |'.repeat(depth)}--${text}`);

  function addVariables(variables: Dict, depth: number): void {
    for (const [name, value] of [...variables].sort(([a], [b]) => compareText(str(a), str(b)))) {
      add(`{${str(name)} = ${value instanceof Vaulted ? '<encrypted>' : str(value)}}`, depth);
    }
  }

  function addGroup(group: Group, depth: number): void {
    add(`@${group.name}:`, depth);
    for (const child of group.children) addGroup(child, depth + 1);
    for (const host of group.name === 'all' ? [] : group.hosts) {
      add(host.name, depth + 1);
      if (withVariables) addVariables(view.hostVariables(host), depth + 2);
    }
    if (withVariables) addVariables(view.groupVariables(group), depth + 1);
  }

  addGroup(top, 0);
  return `${lines.join('\n')}\n`;
}
