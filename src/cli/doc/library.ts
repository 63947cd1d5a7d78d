import type { PluginKind } from '../../plugin/kinds.ts';
import type { Project } from '../../project/project.ts';
import type { Plain, PlainObject } from '../../values/plain.ts';
import { entryNames, findEntry } from './entries.ts';
import { toDocument, toPage, toSnippet } from './render.ts';

/** The documentation of one plugin or role, in each form that fettle-doc prints. */
export interface Documentation {
  readonly summary: string;
  /** What a JSON listing holds for it. */
  readonly listed: Plain;
  page(): string;
  document(): PlainObject;
}

/** The plugins of one kind, or the roles. */
export interface Library {
  names(): string[];
  find(name: string): Promise<Documentation | undefined>;
}

export function pluginLibrary(project: Project, kind: PluginKind, { snippet }: { snippet?: boolean }): Library {
  return {
    names: () => entryNames(project.plugins, kind),
    async find(name) {
      const entry = await findEntry(project, kind, name);
      if (!entry) return undefined;
      return {
        summary: entry.summary,
        listed: entry.summary,
        page: () => (snippet ? toSnippet : toPage)(entry, kind),
        document: () => toDocument(entry, kind),
      };
    },
  };
}
