import { readFileSync } from 'node:fs';
import type { HostedContext } from '../../../plugin/hosted-callback.ts';
import { asWritten } from '../../../values/deferred.ts';
import { repr, str } from '../../../values/repr.ts';
import type { List } from '../../../values/value.ts';
import { apply, type Listing, listingOf } from '../inventory.ts';

/** What the callback got in place of a secret must not take the secret's place in the run. */
const STANDS_FOR_SECRET = /\*{8}|\$ANSIBLE_VAULT;/;

/** A callback may change the inventory as a play starts, as Trellis's does. */
export class InventoryAccess {
  /** Plays wait only for a callback whose source names Ansible's attribute. */
  readonly isAwaited: boolean;

  constructor(
    private readonly context: HostedContext,
    private readonly label: string,
    path: string,
  ) {
    this.isAwaited = /\._inventory\b/.test(readFileSync(path, 'utf8'));
  }

  read(): List {
    const { view, mask } = this.context;
    return listingOf(view.inventory, (sources) => mask(view.merged(sources)));
  }

  change(changes: Listing): void {
    if (!this.isAwaited) {
      this.#warn('changes the inventory', 'the play has begun without it');
      return;
    }
    for (const [, variables] of changes.flat()) {
      for (const [name, value] of variables) {
        if (!STANDS_FOR_SECRET.test(repr(asWritten(value)))) continue;
        variables.delete(name);
        this.#warn(`sets ${str(name)}`, 'its value was made from a secret, which a callback does not get');
      }
    }
    this.context.view.changeInventory((inventory) => apply(changes, inventory, this.label));
  }

  #warn(what: string, why: string): void {
    const summary = `${this.label} ${what}, and that has no effect: ${why}`;
    this.context.report({ severity: 'warning', code: 'callback-failed', summary });
  }
}
