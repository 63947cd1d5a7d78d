import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/cli.ts';
import { PAGES, proseOf, read } from './pages.ts';

const links = PAGES.flatMap((page) =>
  Array.from(proseOf(page).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g), ([, path, anchor]) => ({
    page,
    target: path ? join(dirname(page), path) : page,
    anchor,
  })),
);

/** As GitHub and npm derive them from the headings. */
const anchorsOf = (page) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

// `npm pack --dry-run` would tell, but it rebuilds dist/ under the other tests. npm always adds these three files.
const packed = ['package.json', 'README.md', 'LICENSE', ...JSON.parse(read('package.json')).files];

function isInPackage(path) {
  const covers = (entry) => `${path}/`.startsWith(`${entry.replace(/^!/, '')}/`);
  const last = packed.findLast(covers);
  return last !== undefined && !last.startsWith('!');
}

test('every link leads to a file that exists', () => {
  expect(links.filter(({ target }) => !existsSync(join(REPOSITORY, target)))).toEqual([]);
});

test('every link to a section leads to a heading', () => {
  expect(links.filter(({ target, anchor }) => anchor && !anchorsOf(target).includes(anchor))).toEqual([]);
});

test('no page in the package links to a file that the package leaves out', () => {
  expect(links.filter(({ page, target }) => isInPackage(page) && !isInPackage(target))).toEqual([]);
});

test('the README links to every page in the package', () => {
  const linked = links.filter(({ page }) => page === 'README.md').map(({ target }) => target);
  const manual = PAGES.filter((page) => page.startsWith('docs/') && isInPackage(page));
  expect(manual).toContain('docs/tutorial.md');
  expect(manual.filter((page) => !linked.includes(page))).toEqual([]);
});
