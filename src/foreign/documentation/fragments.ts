// Documentation that plugins share, and name in `extends_documentation_fragment`.

import { join } from 'node:path';
import { ansibleCoreFolder } from '../../config/ansible-core.ts';
import { isFile } from '../../machine/file-system.ts';
import { coreName, splitQualified } from '../../playbook/collections.ts';
import { equals } from '../../values/compare.ts';
import { type Dict, isDict, isList, type Value } from '../../values/value.ts';
import type { ForeignProject } from '../project.ts';
import { PythonSource, textsOf } from './python-source.ts';

const KEY = 'extends_documentation_fragment';

/** What the plugin says itself wins, then what its earlier fragments say. */
export function withFragments(doc: Dict, path: string, project: ForeignProject): Dict {
  const merged = new Map(doc);
  merged.delete(KEY);
  for (const name of textsOf(doc.get(KEY)).flatMap((names) => names.trim().split(/\s*,\s*/))) {
    const fragment = findFragment(name, project);
    if (isDict(fragment)) {
      for (const [key, shared] of fragment) merged.set(key, combine(merged.get(key), shared, 2));
      continue;
    }
    const home = splitQualified(coreName(name))?.collection ?? 'ansible-core';
    const isComputed = fragment === null;
    project.report({
      severity: 'warning',
      code: 'unknown-fragment',
      summary: `${path} takes some of its documentation from ${name}, which ${isComputed ? 'is not written out as text' : 'was not found'}`,
      hint: isComputed ? undefined : `it belongs to ${home}`,
    });
  }
  return merged;
}

/** `depth` levels of dicts are merged: the options by name, and then the fields of each. */
function combine(own: Value | undefined, shared: Value, depth: number): Value {
  if (own === undefined || (own === null && depth > 0)) return shared;
  if (depth === 2 && isList(shared)) {
    const items = isList(own) ? own : [own];
    return [...items, ...shared.filter((item) => !items.some((known) => equals(known, item)))];
  }
  if (depth === 0 || !isDict(own) || !isDict(shared)) return own;
  const both = Array.from(shared, ([key, value]) => [key, combine(own.get(key), value, depth - 1)] as const);
  return new Map([...own, ...both]);
}

/** A name is that of a file, or that of a file and one of its sections, as in `files.backup`. */
function findFragment(name: string, project: ForeignProject): Value | undefined {
  const whole = fragmentFile(name, project);
  if (whole) return new PythonSource(whole).yaml('DOCUMENTATION');
  const [, start, section] = /^(.+)\.(\w+)$/.exec(name) ?? [];
  const file = start && fragmentFile(start, project);
  return file && section ? new PythonSource(file).yaml(section.toUpperCase()) : undefined;
}

function fragmentFile(name: string, project: ForeignProject, mayRedirect = true): string | undefined {
  const { settings, collections, plugins } = project;
  const { collection, rest = coreName(name) } = splitQualified(coreName(name)) ?? {};
  const home = collection ? collections.find(collection) : ansibleCoreFolder(settings);
  const folders = [
    ...(collection ? [] : [...plugins.finder.subfolders('doc_fragments'), ...settings.docFragmentPlugins]),
    ...(home ? [join(home, collection ? '' : 'ansible', 'plugins/doc_fragments')] : []),
  ];
  const file = folders.map((folder) => `${join(folder, ...rest.split('.'))}.py`).find(isFile);
  if (file || !collection || !mayRedirect) return file;
  const redirect = plugins.finder.routing('doc_fragments', collection, rest)?.get('redirect');
  return typeof redirect === 'string' ? fragmentFile(redirect, project, false) : undefined;
}
