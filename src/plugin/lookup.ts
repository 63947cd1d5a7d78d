import { didYouMean } from '../diagnostics/suggest.ts';
import type { Lookup, Templar } from '../template/model/contracts.ts';
import { isList, type Keywords, type List } from '../values/value.ts';
import type { Controller } from './controller.ts';
import { findFile } from './find-file.ts';
import type { Options } from './options/options.ts';

/** What a lookup may use besides its terms and options. */
export interface LookupContext<Args = unknown> {
  readonly controller: Controller;
  /** The variables of the template that made the call. */
  readonly templar: Templar;
  /** It runs for `with_<name>`, not for `lookup()` or `query()`. */
  readonly inLoop: boolean;
  /** The keyword arguments as they were given. */
  readonly keywords: Keywords;
  /** The folders where the task's own files are looked for, best first. */
  readonly searchPath: readonly string[];
  /** A controller file or folder, looked for under `folder` ("files", "templates") too. Fails, naming where it looked. */
  findFile(folder: string, name: string): string;
  /** The options again, with `overrides` on top: for lookups whose terms can hold `name=value`. */
  optionsWith(overrides: Keywords): Args;
  warn(message: string): void;
}

export interface LookupPlugin<Args = unknown> {
  /** One sentence, for `fettle-doc`. */
  readonly doc: string;
  /** Its keyword arguments. Without this, any are accepted and the plugin reads `context.keywords`. */
  readonly options?: Options<Args>;
  /** Undefined terms and arguments reach the plugin, instead of making the result undefined. */
  readonly acceptsUndefined?: boolean;
  /** It changes nothing and asks no other machine, so it may also be called for a task whose turn has not come. */
  readonly readsAhead?: boolean;
  /** A plugin that is quick should not return a promise: the template that waits for one is rendered again. */
  run(terms: List, args: Args, context: LookupContext<Args>): List | Promise<List>;
}

/** Makes a plugin for `lookup()`, `query()` and `with_<name>`. */
export function defineLookup<Args>(plugin: LookupPlugin<Args>): LookupPlugin<Args> {
  return plugin;
}

export function bindLookup(plugin: LookupPlugin, controller: Controller): Lookup {
  return {
    acceptsUndefined: plugin.acceptsUndefined,
    readsAhead: plugin.readsAhead,
    call(terms, keywords, { templar, inLoop, warn }) {
      const parse = (given: Keywords) =>
        plugin.options?.parse(new Map(given), { owner: 'the lookup', warn, secrets: controller.secrets });
      const known = plugin.options ? withoutUnknown(keywords, plugin.options, warn) : keywords;
      const searchPath = searchPathOf(templar, controller);
      return plugin.run(terms, parse(known), {
        controller,
        templar,
        inLoop,
        keywords,
        searchPath,
        warn,
        findFile: (folder, name) => findFile(searchPath, folder, name),
        optionsWith: (overrides) => parse(new Map([...known, ...overrides])),
      });
    },
  };
}

/** Ansible passes over a keyword that a lookup does not have, so real roles hold some. */
function withoutUnknown(keywords: Keywords, { specs }: Options<unknown>, warn: (message: string) => void): Keywords {
  if (keywords.size === 0) return keywords;
  const names = Object.entries(specs).flatMap(([name, { aliases = [] }]) => [name, ...aliases]);
  for (const name of keywords.keys()) {
    const guess = names.includes(name) ? undefined : (didYouMean(name, names) ?? 'it has no effect');
    if (guess) warn(`the lookup has no option '${name}': ${guess}`);
  }
  return new Map([...keywords].filter(([name]) => names.includes(name)));
}

function searchPathOf(templar: Templar, { settings }: Controller): string[] {
  const folders = templar.variable('ansible_search_path') ?? [templar.variable('playbook_dir') ?? settings.config.cwd];
  return (isList(folders) ? folders : [folders]).filter((folder) => typeof folder === 'string');
}
