import { isAbsolute, resolve } from 'node:path';
import { checkSize, OMIT, parseBoolean, searchFile, Undefined } from 'fettle/internal';
import {
  defineLookup,
  defineOptions,
  expectString,
  FettleError,
  isDict,
  isList,
  type List,
  type LookupContext,
  str,
  type Value,
} from 'fettle/plugin';

const options = defineOptions({
  files: { type: 'raw', doc: 'The names to try, when there are no terms.' },
  paths: { type: 'raw', doc: 'The folders to try the names in.' },
  skip: { type: 'bool', default: false, doc: 'Give an empty list when no file is found, instead of failing.' },
});

/** The options so far. Ansible's quirk: those of a dict among the terms hold for the terms after it too. */
interface Search {
  paths: Value;
  skip: boolean;
  readonly inLoop: boolean;
}

/** In a loop, a name that uses an undefined variable is passed over. */
const isPassedOver = (value: Value, { inLoop }: Search) => value === OMIT || (inLoop && value instanceof Undefined);

function namesIn(value: Value, separators: RegExp, search: Search): string[] {
  if (isList(value)) return value.flatMap((item) => namesIn(item, separators, search));
  return isPassedOver(value, search) ? [] : expectString(value).split(separators);
}

function candidates(term: Value, search: Search): string[] {
  if (isList(term)) return term.flatMap((item) => candidates(item, search));
  if (isDict(term)) {
    search.paths = term.get('paths') ?? [];
    search.skip = parseBoolean(term.get('skip') ?? false) ?? false;
  }
  const files = namesIn(isDict(term) ? (term.get('files') ?? []) : term, /[,;]/, search);
  const paths = namesIn(search.paths, /[,:;]/, search);
  if (paths.length === 0) return files;
  return paths.flatMap((path) => files.map((file) => (isAbsolute(file) || path === '' ? file : `${path}/${file}`)));
}

const folderFor = (action: string) =>
  action.includes('template') ? 'templates' : action.includes('var') ? 'vars' : 'files';

function firstFound(names: string[], { templar, searchPath, inLoop }: LookupContext): List {
  // Ansible's quirk: only as a loop does it look under files/, templates/ or vars/, whichever suits the task.
  const folder = inLoop ? folderFor(str(templar.variable('ansible_first_found_action') ?? '')) : '.';
  for (const name of names) {
    const path = searchFile(searchPath, folder, name);
    if (path !== undefined) return [resolve(path)];
  }
  return [];
}

export default defineLookup({
  doc: 'The path of the first file of a list that exists on the controller.',
  readsAhead: true,
  acceptsUndefined: true,
  options,
  run(terms, { files = [], paths = [], skip }, context) {
    const search = { paths: checkSize(paths), skip, inLoop: context.inLoop };
    const names = candidates(checkSize(terms.length > 0 ? terms : files), search);
    const found = firstFound(names, context);
    if (found.length > 0 || search.skip) return found;
    throw new FettleError({
      code: 'file-not-found',
      summary: `No file was found when using first_found: it tried ${names.join(', ') || 'no names'}`,
      hint: 'set `skip: true` if that is allowed',
    });
  },
});
