import type { Dict } from '../values/value.ts';
import type { Group } from './group.ts';

/** Where a host was first named. A list of hosts has no folder. */
export interface HostSource {
  readonly file: string;
  readonly folder?: string;
}

const IP_ADDRESS = /^\d+\.\d+\.\d+\.\d+$|:/;

/** Only its Inventory changes a host. */
export class InventoryHost {
  readonly kind = 'host';
  /** The groups that name it directly. */
  parents: readonly Group[] = [];
  /** What inventory sources said about it, in order; later ones win. */
  variables: readonly Dict[] = [];

  constructor(
    readonly name: string,
    readonly source?: HostSource,
    /** The localhost that no source lists. It is never part of `all`. */
    readonly implicit = false,
  ) {}

  get shortName(): string {
    return IP_ADDRESS.test(this.name) ? this.name : (this.name.split('.', 1)[0] ?? this.name);
  }
}
