import { FettleError, pointingAt } from '../diagnostics/diagnostic.ts';
import { positionsOf } from '../values/positions.ts';
import { str } from '../values/repr.ts';
import { isDict, isList, type List, type Value } from '../values/value.ts';
import { type CollectionRequirement, parseCollection } from './collections/requirement.ts';
import { parseRole, type RoleRequirement } from './roles/requirement.ts';
import { listAt, readData, textAt } from './shared/data.ts';
import { galaxyError } from './shared/workshop.ts';

export interface Requirements {
  readonly roles: RoleRequirement[];
  readonly collections: CollectionRequirement[];
}

/** A requirements.yml: a list of roles, or a dict of `roles` and `collections`. */
export function readRequirements(path: string, including: readonly string[] = []): Requirements {
  if (including.includes(path)) throw galaxyError('bad-requirements', `${path} includes itself`);
  const data = readData(path);
  if (!isList(data) && !isDict(data)) {
    throw galaxyError('bad-requirements', `${path} must hold a list of roles, or a dict of roles and collections`);
  }
  const unknown = isDict(data) ? [...data.keys()].find((key) => key !== 'roles' && key !== 'collections') : undefined;
  if (unknown !== undefined) {
    const summary = `requirements are listed under roles or collections, not "${str(unknown)}"`;
    throw new FettleError({ code: 'bad-requirements', summary, span: positionsOf(data)?.keySpan(unknown) });
  }
  const roles = parseEach(isList(data) ? data : listAt(data, 'roles'), (entry) => {
    const included = textAt(entry, 'include');
    return included ? readRequirements(included, [...including, path]).roles : [parseRole(entry)];
  });
  return { roles: roles.flat(), collections: parseEach(listAt(data, 'collections'), parseCollection) };
}

function parseEach<T>(entries: List, parse: (entry: Value) => T): T[] {
  return entries.map((entry, index) => pointingAt(positionsOf(entries)?.valueSpan(index), () => parse(entry)));
}
