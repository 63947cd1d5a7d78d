import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '../support/cli.ts';

export const read = (path) => readFileSync(join(REPOSITORY, path), 'utf8');

const pagesIn = (folder) =>
  readdirSync(join(REPOSITORY, folder), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

export const PAGES = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...pagesIn('docs'), ...pagesIn('examples')];

/** A page without its blocks of code. */
export const proseOf = (page) => read(page).replace(/^```.*?^```/gms, '');

/** The code blocks of a page that start with a comment which names their file. */
export const filesShownIn = (page) =>
  Object.fromEntries(
    Array.from(read(page).matchAll(/^```\w+\n(?:\/\/|#) ([\w/]+\.\w+)\n(.*?)^```/gms), ([, path, code]) => [
      path,
      code,
    ]),
  );
