import { fnmatch, hasWildcard } from '../values/fnmatch.ts';
import { entriesOf, statusOf } from './file-system.ts';

/**
 * The controller's paths that match, as Python's glob.glob finds them, sorted within each folder. A wildcard does not
 * match a leading dot.
 */
export function glob(pattern: string): string[] {
  const parts = pattern.split('/');
  let found = [''];
  for (const [index, part] of parts.entries()) {
    const separator = index === parts.length - 1 ? '' : '/';
    found = found.flatMap((folder) => {
      const names = hasWildcard(part) ? matchingNames(folder, part) : [part];
      return names.map((name) => folder + name + separator);
    });
  }
  return found.filter((path) => statusOf(path, { follow: false }));
}

function matchingNames(folder: string, pattern: string): string[] {
  return entriesOf(folder || '.')
    .map(({ name }) => name)
    .filter((name) => (pattern.startsWith('.') || !name.startsWith('.')) && fnmatch(name, pattern));
}
