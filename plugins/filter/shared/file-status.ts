import { lstatSync, type Stats, statSync } from 'node:fs';

/** A file on the controller. As to Python's os.path, one that cannot be reached for any reason is not there. */
export function statusOf(path: string, { follow = true } = {}): Stats | undefined {
  try {
    return (follow ? statSync : lstatSync)(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
