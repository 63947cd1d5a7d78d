// The documentation of a plugin that is a file: in its Python source, or in a YAML file of the same name.

import { withFragments } from '../../foreign/documentation/fragments.ts';
import { PythonSource, textsOf } from '../../foreign/documentation/python-source.ts';
import { loadYaml } from '../../formats/yaml/load.ts';
import { isFile, readWhole } from '../../machine/file-system.ts';
import type { Project } from '../../project/project.ts';
import { str } from '../../values/repr.ts';
import { type Dict, isDict, type Value } from '../../values/value.ts';
import type { Entry } from './entries.ts';
import { optionsOf, writtenEntry } from './written.ts';

/** Undefined when the plugin has no such documentation. */
export function documentedEntry(name: string, path: string, project: Project): Entry | undefined {
  const { file, parts } = readParts(path) ?? {};
  const own = parts?.get('DOCUMENTATION');
  if (!file || !parts || !isDict(own)) return undefined;
  const doc = withFragments(own, file, project).set('filename', file);
  const returns = parts.get('RETURN') ?? null;
  return {
    ...writtenEntry(name, doc),
    returns: optionsOf(returns),
    examples: str(parts.get('EXAMPLES') ?? ''),
    written: { doc, returns },
  };
}

/** Parses only the lines that it needs, since a listing reads thousands of files. */
export function documentedSummary(path: string): string | undefined {
  const source = path.endsWith('.py') ? new PythonSource(path) : undefined;
  const text = source?.string('DOCUMENTATION');
  const doc =
    source && text !== undefined
      ? source.yaml('DOCUMENTATION', summaryLines(text) ?? text)
      : readParts(path)?.parts.get('DOCUMENTATION');
  return isDict(doc) ? textsOf(doc.get('short_description')).join(' ').trim() : undefined;
}

function summaryLines(text: string): string | undefined {
  const indent = /^( *)\w+:/m.exec(text)?.[1] ?? '';
  return new RegExp(`^${indent}short_description:.*(?:\\n+${indent}[ -].*)*`, 'm').exec(text)?.[0];
}

function readParts(path: string): { file: string; parts: Dict } | undefined {
  const source = path.endsWith('.py') ? new PythonSource(path) : undefined;
  const doc = source?.yaml('DOCUMENTATION');
  if (source && isDict(doc)) {
    const parts = new Map<Value, Value>([['DOCUMENTATION', doc]]);
    return {
      file: path,
      parts: parts.set('EXAMPLES', source.string('EXAMPLES') ?? '').set('RETURN', source.yaml('RETURN')),
    };
  }
  const file = ['.yml', '.yaml'].map((ending) => path.replace(/\.\w+$/, '') + ending).find(isFile);
  const parts = file && loadYaml({ path: file, text: readWhole(file).toString() });
  return file && isDict(parts) ? { file, parts } : undefined;
}
