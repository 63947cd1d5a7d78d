import type { Settings } from '../config/settings.ts';
import type { Report } from '../diagnostics/diagnostic.ts';
import { breathe } from '../pacing/event-loop.ts';
import type { Templar } from '../template/model/contracts.ts';
import type { Value } from '../values/value.ts';
import type { Collections } from './collections.ts';
import type { FreeForm } from './invocation.ts';
import type { Lineage } from './lineage.ts';
import type { Play } from './play.ts';

/** Work for which Ansible calls a module that nobody named: the implicit tasks, a pull's checkout, a console's lines. */
export type Purpose = 'facts' | 'argument-specs' | 'checkout' | 'command-lines';

/** What loading a playbook needs from the project and the run around it. */
export interface LoadContext {
  readonly settings: Settings;
  readonly collections: Collections;
  readonly report: Report;
  readonly signal?: AbortSignal;
  readData(path: string): Value;
  isAction(name: string, collections: readonly string[]): boolean;
  freeFormOf(name: string, collections: readonly string[]): FreeForm | undefined;
  /** The name of the module or action for this purpose. */
  serving(purpose: Purpose): string;
  /** Announces the folder of a playbook or a role, which may hold plugins. */
  enterFolder(folder: string): void;
  /** Sees the variables that do not depend on a host. */
  templar(play: Play, lineage: Lineage): Promise<Templar>;
  /** When set, an entry that cannot be loaded is passed here and left out, so that one pass finds every problem. */
  readonly recover?: (error: unknown) => void;
}

/** Loads one entry. Under `recover`, one that cannot be loaded gives undefined. */
export async function loadOrRecover<T>(
  { recover, signal }: LoadContext,
  load: () => T | Promise<T>,
): Promise<T | undefined> {
  await breathe(signal);
  try {
    return await load();
  } catch (error) {
    if (!recover) throw error;
    recover(error);
    return undefined;
  }
}
