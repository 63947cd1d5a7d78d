// Collects the licences of the packages whose code is in the bundles.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';

const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** The folders of the installed packages that the one in `folder` depends on, directly or not. */
function dependenciesOf(folder) {
  return Object.keys(manifestOf(folder).dependencies ?? {}).flatMap((name) => {
    const places = createRequire(join(folder, 'package.json')).resolve.paths(name);
    const found = places.map((place) => join(place, name)).find(existsSync);
    return [found, ...dependenciesOf(found)];
  });
}

function packagesOf(input) {
  const folder = /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0];
  if (!folder) return [];
  // A minified file is a bundle itself, in which esbuild cannot see the package's dependencies.
  return [resolve(folder), ...(input.endsWith('.min.js') ? dependenciesOf(resolve(folder)) : [])];
}

function noticeOf(folder) {
  const { name, version, license, repository } = manifestOf(folder);
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), 'utf8').trim());
  if (texts.length === 0 && !license) throw new Error(`${name} has no licence, so it cannot be bundled`);
  const declared = `The package has no licence file, and declares the licence ${license}. Its source is at ${repository?.url ?? repository}`;
  return `==== ${name} ${version} ====\n\n${texts.join('\n\n') || declared}`;
}

export function licencesOf(metafiles) {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs));
  const notices = new Set(Array.from(new Set(inputs.flatMap(packagesOf)), noticeOf));
  return `${["fettle's bundles contain code from these packages.", ...[...notices].sort()].join('\n\n')}\n`;
}
