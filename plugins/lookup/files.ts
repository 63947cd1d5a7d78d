import { basename, dirname } from 'node:path';
import { glob, lstrip, rstrip, searchFile, statusOf } from 'fettle/internal';
import { bytesToText, defineLookup, defineOptions, expectString, type LookupContext } from 'fettle/plugin';
import { readFile } from './read-file.ts';

const file = defineLookup({
  doc: 'The text of files on the controller.',
  readsAhead: true,
  options: defineOptions({
    lstrip: { type: 'bool', default: false, doc: 'Remove whitespace from the start.' },
    rstrip: { type: 'bool', default: true, doc: 'Remove whitespace from the end.' },
  }),
  run: (terms, args, context) =>
    terms.map((term) => {
      const text = bytesToText(readFile(expectString(term), context));
      const started = args.lstrip ? lstrip(text) : text;
      return args.rstrip ? rstrip(started) : started;
    }),
});

const unvault = defineLookup({
  doc: 'The whole text of files on the controller, decrypted if they are vaults.',
  readsAhead: true,
  run: (terms, _, context) => terms.map((term) => bytesToText(readFile(expectString(term), context))),
});

/** Only the last part of a pattern has wildcards. The first folder where it matches a file gives all the results. */
function matchingFiles(pattern: string, { searchPath, warn }: LookupContext): string[] {
  const hasFolder = pattern.includes('/');
  const folder = hasFolder ? searchFile(searchPath, 'files', dirname(pattern)) : undefined;
  if (hasFolder && folder === undefined) warn(`the folder '${dirname(pattern)}' was not found`);
  const folders = hasFolder ? [folder ?? []].flat() : searchPath.flatMap((base) => [`${base}/files`, base]);
  for (const base of folders) {
    const literalBase = base.replace(/[*?[]/g, '[$&]').replace(/\/$/, '');
    const files = glob(`${literalBase}/${basename(pattern)}`).filter((path) => statusOf(path)?.isFile());
    if (files.length > 0) return files;
  }
  return [];
}

const fileglob = defineLookup({
  doc: 'The paths of the files in one folder of the controller that match a pattern.',
  readsAhead: true,
  run: (terms, _, context) => terms.flatMap((term) => matchingFiles(expectString(term), context)),
});

export default { file, unvault, fileglob };
