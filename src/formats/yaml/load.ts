import { type Event, parseEvents, YAMLException } from 'js-yaml';
import type { Report, SourceFile } from '../../diagnostics/diagnostic.ts';
import { MAX_NESTING } from '../../diagnostics/limits.ts';
import type { Value } from '../../values/value.ts';
import { loadJson } from '../json/load.ts';
import { Composer } from './compose.ts';
import { syntaxError, yamlError } from './errors.ts';

export interface LoadYamlOptions {
  /** The project's authors wrote it: templates are live, and `!vault` is allowed. */
  readonly trusted?: boolean;
  /** Hears of duplicate keys. */
  readonly report?: Report;
  /** Whether text that is valid JSON is read by JSON's rules, where `1e3` is a number. On by default. */
  readonly json?: boolean;
}

/** The one document of a YAML or JSON file; null when it is empty. Lists and dicts keep their places in it. */
export function loadYaml(file: SourceFile, options: LoadYamlOptions = {}): Value {
  const mayBeJson = options.json !== false && /^\s*(?:[[{]|-?\d)/.test(file.text);
  const json = mayBeJson ? loadJson(file, options.trusted ?? false) : undefined;
  if (json !== undefined) return json;
  const [first = null, second] = loadYamlDocuments(file, options);
  if (second === undefined) return first;
  const markers = [...file.text.matchAll(/^(?:---|\.\.\.)(?!\S)/gm)];
  const marker = markers.find(({ index }) => /^[ \t]*[^\s#%]/m.test(file.text.slice(0, index)));
  const span = { file, start: marker?.index ?? 0 };
  throw yamlError('the file holds more than one YAML document', span, 'remove this line, or split the file here');
}

/** Every document of a YAML stream. */
export function loadYamlDocuments(file: SourceFile, options: LoadYamlOptions = {}): Value[] {
  return new Composer(file, eventsOf(file), options).documents();
}

function eventsOf(file: SourceFile): Event[] {
  try {
    return parseEvents(file.text, { maxDepth: MAX_NESTING + 2 });
  } catch (error) {
    throw error instanceof YAMLException ? syntaxError(file, error.mark?.position ?? 0, error.reason) : error;
  }
}
