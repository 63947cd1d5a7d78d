import { getOrAdd } from '../../helpers/memoize.ts';
import type { HostStats, RunStats } from '../../plugin/events.ts';
import { mergeDeeply } from '../../scopes/scope.ts';
import { operate } from '../../values/math/arithmetic.ts';
import { type Dict, isDict, typeName, type Value } from '../../values/value.ts';
import type { CustomStats } from '../task/outcome.ts';

const NO_RESULTS: HostStats = { ok: 0, changed: 0, unreachable: 0, failed: 0, skipped: 0, rescued: 0, ignored: 0 };

/** The recap. A host is in it from its first result. */
export class Stats implements RunStats {
  readonly hosts = new Map<string, HostStats>();
  readonly custom = new Map<string, Dict>();

  of(host: string): HostStats {
    return getOrAdd(this.hosts, host, () => ({ ...NO_RESULTS }));
  }

  addCustom({ host, data, aggregate }: CustomStats): void {
    const owner = host ?? '_run';
    const totals = new Map(this.custom.get(owner));
    for (const [name, value] of data) {
      const earlier = totals.get(name);
      totals.set(name, aggregate && earlier !== undefined ? combine(earlier, value) : value);
    }
    this.custom.set(owner, totals);
  }
}

/** As in Ansible, a value of another type leaves the total as it was. */
function combine(earlier: Value, later: Value): Value {
  if (typeName(earlier) !== typeName(later)) return earlier;
  return isDict(earlier) ? mergeDeeply(earlier, later) : operate('+', earlier, later);
}
