import { existsSync } from 'node:fs';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { loadYaml } from '../../formats/yaml/load.ts';
import { readWhole } from '../../machine/file-system.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, isList, type List, type Value } from '../../values/value.ts';

// Metadata and servers' replies are other people's data, so each part is checked as it is taken.

/** YAML or JSON, in which nothing is a template. */
export const readData = (path: string): Value => loadYaml({ path, text: readWhole(path).toString() });

/** Empty when the file is missing or empty. */
export function readDict(path: string): Dict {
  const data = (existsSync(path) ? readData(path) : null) ?? new Map();
  if (isDict(data)) return data;
  throw new FettleError({ code: 'bad-metadata', summary: `${path} must hold a dict` });
}

/** The text under a key; undefined when it is missing or empty. */
export function textAt(data: Value | undefined, key: string): string | undefined {
  const value = isDict(data) ? data.get(key) : undefined;
  return value === undefined || value === null || value === '' ? undefined : str(value);
}

export function dictAt(data: Value | undefined, key: string): Dict {
  const value = isDict(data) ? data.get(key) : undefined;
  return isDict(value) ? value : new Map();
}

/** A lone value stands for a list of one. */
export function listAt(data: Value | undefined, key: string): List {
  const value = (isDict(data) ? data.get(key) : undefined) ?? [];
  return isList(value) ? value : [value];
}
