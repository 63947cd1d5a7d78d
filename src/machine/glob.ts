import { fnmatch, hasWildcard } from '../values/fnmatch.ts';
import { entriesOf, statusOf } from './file-system.ts';

/**
 * The controller's paths that match, as Python's glob.glob finds them, sorted within each folder. A wildcard does not
 * match a leading dot. With `recursive`, `**` matches any number of folders.
 */
export function glob(pattern: string, { recursive = false } = {}): string[] {
  const parts = pattern.split('/');
  let found = [''];
  for (const [index, part] of parts.entries()) {
    const isLast = index === parts.length - 1;
    const separator = isLast ? '' : '/';
    found = found.flatMap((folder) => {
      if (recursive && part === '**') return [folder, ...descendants(folder, isLast)];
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

/** Links are not followed, so a loop of them ends. */
function descendants(folder: string, withFiles: boolean): string[] {
  return entriesOf(folder || '.').flatMap((entry) => {
    if (entry.name.startsWith('.')) return [];
    const path = folder + entry.name;
    const below = entry.isDirectory() ? descendants(`${path}/`, withFiles) : [];
    return entry.isFile() && !withFiles ? [] : [withFiles ? path : `${path}/`, ...below];
  });
}
