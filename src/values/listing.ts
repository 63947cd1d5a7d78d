import { type Dirent, readdirSync } from 'node:fs';

/** A folder's entries in order of name. One that is not there, or may not be read, has none. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}
