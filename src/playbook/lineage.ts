import { dirname } from 'node:path';
import type { Layer } from '../scopes/layer.ts';
import { checkVariableNames } from '../scopes/names.ts';
import type { Value } from '../values/value.ts';
import { type Condition, type Fields, type Located, parseError, writtenText } from './fields.ts';
import { idWithin, ROOT_ID } from './ids.ts';
import { inheritKeywords, type Keywords } from './keywords.ts';
import type { Role } from './role.ts';

/** Everything that a task takes from the play, roles, blocks and files around it, with its own keywords on top. */
export interface Lineage {
  /** The id of the innermost of them. */
  readonly id: string;
  readonly keywords: Keywords;
  /** These add up, outermost first. */
  readonly when: readonly Condition[];
  readonly tags: readonly string[];
  readonly environment: readonly Located<Value>[];
  readonly moduleDefaults: readonly Located<Value>[];
  /** These are searched, innermost first. */
  readonly collections: readonly string[];
  readonly vars: readonly Layer[];
  /** The variables of dynamic includes, which outrank facts. */
  readonly params: readonly Layer[];
  /** The folders of the files that led here. */
  readonly folders: readonly string[];
  readonly role?: Role;
  /** The files imported since the last dynamic include, outermost first: meeting one again is a cycle. */
  readonly imports: readonly string[];
  /** The files before that, each named once. */
  readonly included: readonly string[];
  readonly includeDepth: number;
}

export const NO_LINEAGE: Lineage = {
  id: ROOT_ID,
  keywords: {},
  when: [],
  tags: [],
  environment: [],
  moduleDefaults: [],
  collections: [],
  vars: [],
  params: [],
  folders: [],
  imports: [],
  included: [],
  includeDepth: 0,
};

/** The lineage of one part of something, such as an entry of a list or the `rescue` of a block. */
export const within = (outer: Lineage, step: string | number): Lineage => ({ ...outer, id: idWithin(outer.id, step) });

/** Shares the outer list when there is nothing to add, which is nearly always. */
function joined<T>(first: readonly T[], second: readonly T[]): readonly T[] {
  return first.length === 0 ? second : second.length === 0 ? first : [...first, ...second];
}

export function varsOf(fields: Fields, origin: string): Layer[] {
  const vars = fields.mapping('vars');
  if (!vars) return [];
  checkVariableNames(vars.dict);
  return [{ values: vars.dict, origin }];
}

/** `tags` are added apart, since they may have to be rendered first. */
export function inherit(outer: Lineage, fields: Fields, varsOrigin: string): Lineage {
  const collections = fields.oneOrMore('collections').map(({ value }) => writtenText(value));
  return {
    ...outer,
    keywords: inheritKeywords(outer.keywords, fields),
    when: joined(outer.when, fields.conditions('when')),
    environment: joined(outer.environment, fields.oneOrMore('environment')),
    moduleDefaults: joined(outer.moduleDefaults, fields.oneOrMore('module_defaults')),
    collections: joined(collections, outer.collections),
    vars: joined(varsOf(fields, varsOrigin), outer.vars),
  };
}

export function enterFile(outer: Lineage, path: string, { span }: Pick<Located<unknown>, 'span'>): Lineage {
  if (outer.imports.includes(path)) {
    throw parseError({
      code: 'import-cycle',
      summary: `these files import each other without end: ${[...outer.imports, path].join(' -> ')}`,
      span,
      hint: 'an import is expanded whatever its "when" says; include_tasks can recurse under a condition',
    });
  }
  const folders = [...new Set([dirname(path), ...outer.folders])];
  return { ...outer, folders, imports: [...outer.imports, path] };
}
