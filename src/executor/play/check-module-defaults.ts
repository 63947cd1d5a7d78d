import { Fields } from '../../playbook/fields.ts';
import type { Task } from '../../playbook/task.ts';
import { isDict, type Value } from '../../values/value.ts';
import { isCallable } from '../callee/callee.ts';
import { UnknownModule } from '../callee/unknown-module.ts';
import type { Run } from '../run/run.ts';

/** Defaults under a misspelt name would reach no task. A module that is merely not installed here gets a warning. */
export function checkModuleDefaults({ project: { plugins, report } }: Run, tasks: readonly Task[]): void {
  const checked = new Set<Value>();
  for (const { lineage } of tasks) {
    for (const { value, span } of lineage.moduleDefaults) {
      if (!isDict(value) || checked.has(value)) continue;
      checked.add(value);
      const entries = new Fields(value, span);
      for (const name of entries.keys()) {
        if (name.startsWith('group/') || isCallable(plugins, name, lineage.collections)) continue;
        const unknown = new UnknownModule(plugins, name, entries.keySpan(name));
        if (unknown.meant !== undefined || name.includes('{')) throw unknown;
        report({ ...unknown.diagnostic, severity: 'warning' });
      }
    }
  }
}
