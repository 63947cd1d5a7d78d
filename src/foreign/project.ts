import { join } from 'node:path';
import type { PluginRegistry } from '../loader/registry.ts';
import type { Collections } from '../playbook/collections.ts';
import type { Controller, ProjectFiles } from '../plugin/controller.ts';
import type { Vaulted } from '../values/deferred.ts';

/** What modules and plugins in other languages need of the project. */
export interface ForeignProject extends Controller {
  readonly files: ProjectFiles & { decrypt(value: Vaulted): string };
  readonly collections: Collections;
  readonly plugins: PluginRegistry;
  /** `interrupt` comes first when the run is cancelled. Without it, `close` is then called twice. */
  onClose(close: () => void, interrupt?: () => void): void;
}

/** A path in fettle's own Python, which the build copies to beside the bundle. */
export const ownPython = (path: string): string => join(import.meta.dirname, 'python', path);
