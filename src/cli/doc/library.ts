import { FettleError } from '../../diagnostics/diagnostic.ts';
import { getOrAdd } from '../../helpers/memoize.ts';
import { JAVASCRIPT } from '../../loader/plugin-files.ts';
import { splitQualified } from '../../playbook/collections.ts';
import type { PluginKind } from '../../plugin/kinds.ts';
import type { Project } from '../../project/project.ts';
import type { Plain, PlainObject } from '../../values/plain.ts';
import { declaredEntry, type Entry, entryNames, isBuiltIn } from './entries.ts';
import { pluginsInCollection } from './installed.ts';
import { documentedEntry, documentedSummary } from './plugin-docs.ts';
import { toDocument, toPage, toSnippet } from './render.ts';
import { prose } from './written.ts';

/** The documentation of one plugin or role, in each form that fettle-doc prints. */
export interface Documentation {
  page(): string;
  document(): PlainObject;
}

/** The plugins of one kind, or the roles. */
export interface Library {
  /** `wants` spares the search of the collections that it turns down. */
  names(wants?: (collection: string) => boolean): string[];
  /** What a listing shows, as text and as JSON. */
  summarize(name: string): Promise<{ readonly summary: string; readonly listed: Plain }>;
  pathOf(name: string): string;
  find(name: string): Promise<Documentation | undefined>;
}

const UNDOCUMENTED = 'UNDOCUMENTED';

interface PluginLibrary extends Library {
  entry(name: string): Promise<Entry | undefined>;
}

export function pluginLibrary(project: Project, kind: PluginKind, { snippet }: { snippet?: boolean }): PluginLibrary {
  const { plugins, collections, report } = project;
  const listings = new Map<string, ReadonlyMap<string, string>>();
  const within = (collection: string) =>
    getOrAdd(listings, collection, () => pluginsInCollection(project, kind, collection));

  function fileOf(name: string): string | undefined {
    if (isBuiltIn(plugins, kind, name)) return undefined;
    const collection = splitQualified(name)?.collection;
    return (collection && within(collection).get(name)) || plugins.fileOf(kind, name)?.path;
  }

  /** fettle's own plugins declare their options. The others are never loaded for their documentation. */
  const declares = (path: string) => JAVASCRIPT.some((ending) => path.endsWith(ending));

  async function summaryOf(name: string): Promise<string | undefined> {
    const path = fileOf(name);
    try {
      return path && !declares(path) ? documentedSummary(path) : (await declaredEntry(project, kind, name))?.summary;
    } catch (error) {
      if (!(error instanceof FettleError)) throw error;
      report({ ...error.diagnostic, severity: 'warning' });
      return undefined;
    }
  }

  async function entryOf(name: string): Promise<Entry | undefined> {
    const path = fileOf(name);
    if (!path || declares(path)) return declaredEntry(project, kind, name);
    return documentedEntry(name, path, project) ?? { name, summary: UNDOCUMENTED, options: {}, rules: {} };
  }

  return {
    entry: entryOf,
    names(wants = () => true) {
      const installed = ['ansible.builtin', ...collections.installed()].filter(wants);
      const all = [...entryNames(plugins, kind), ...installed.flatMap((collection) => [...within(collection).keys()])];
      return [...new Set(all)].sort();
    },
    async summarize(name) {
      const summary = (await summaryOf(name)) ?? UNDOCUMENTED;
      return { summary: prose(summary), listed: summary };
    },
    pathOf: (name) => fileOf(name) ?? import.meta.dirname,
    async find(name) {
      const entry = await entryOf(name);
      if (!entry) return undefined;
      return { page: () => (snippet ? toSnippet : toPage)(entry, kind), document: () => toDocument(entry, kind) };
    },
  };
}
