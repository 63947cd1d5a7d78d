import { compareText } from '../text/strings.ts';
import { type Group, reachable } from './group.ts';

/** The groups of a host. Hosts in the same groups share one, until a group changes. */
export class Membership {
  /** Every group but `all`, in the order that their variables apply. */
  readonly groups: readonly Group[];
  /** The value of `group_names`. */
  readonly names: string[];

  constructor(parents: readonly Group[]) {
    const groups = [...reachable(parents, 'parents')].filter((group) => group.name !== 'all');
    this.groups = groups.sort((a, b) => a.depth - b.depth || a.priority - b.priority || compareText(a.name, b.name));
    this.names = groups.map((group) => group.name).sort(compareText);
  }
}
