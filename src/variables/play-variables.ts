import { join, resolve } from 'node:path';
import type { InventoryHost } from '../inventory/host.ts';
import { isFile } from '../machine/file-system.ts';
import { Fields, type Located, locatedItems } from '../playbook/fields.ts';
import type { Play } from '../playbook/play.ts';
import type { Layer } from '../scopes/layer.ts';
import { isUndefinedVariable } from '../template/model/undefined.ts';
import { Template } from '../values/deferred.ts';
import { str } from '../values/repr.ts';
import { type Dict, isDict, isList, type Value } from '../values/value.ts';
import type { VariableManager } from './manager.ts';
import type { PlayHosts } from './play-hosts.ts';

interface Loaded {
  readonly layers: readonly Layer[];
  /** The facts that the names were rendered with. */
  readonly facts: Dict | undefined;
}

/** A play's own variables: `vars`, the answers to `vars_prompt`, and `vars_files`, whose names may depend on the host. */
export class PlayVariables {
  readonly vars: readonly Layer[];
  readonly #files: Located<Value>[];
  readonly #dependsOnHost: boolean;
  readonly #loaded = new Map<string | undefined, Loaded>();

  constructor(
    private readonly manager: VariableManager,
    readonly play: Play,
    readonly hosts?: PlayHosts,
    answers?: Dict,
  ) {
    this.vars = answers ? [{ values: answers, origin: 'vars_prompt' }, ...play.vars] : play.vars;
    this.#files = play.fields.oneOrMore('vars_files');
    this.#dependsOnHost = this.#files.flatMap(({ value }) => value).some((name) => name instanceof Template);
  }

  /** As of the last `prepare`. */
  filesFor(host: InventoryHost | undefined): readonly Layer[] {
    return (this.#loaded.get(host?.name) ?? this.#loaded.get(undefined))?.layers ?? [];
  }

  /** Loads `vars_files` as the host, or the play alone, now sees them. Returns nothing to wait for if they are current. */
  prepare(host?: InventoryHost): Promise<void> | undefined {
    const asker = this.#dependsOnHost ? host : undefined;
    const facts = asker && this.manager.memoryOf(asker.name).facts;
    const loaded = this.#loaded.get(asker?.name);
    return this.#files.length === 0 || (loaded && loaded.facts === facts) ? undefined : this.#load(asker, facts);
  }

  async #load(host: InventoryHost | undefined, facts: Dict | undefined): Promise<void> {
    // Each name can use the files before it, so the list is in place while it grows.
    const layers: Layer[] = [];
    this.#loaded.set(host?.name, { layers, facts });
    try {
      for (const entry of this.#files) {
        const path = await this.#find(entry, host).catch((error) => {
          // The name may need a host, or facts that are about to be gathered.
          if (!isUndefinedVariable(error) || facts?.has('module_setup')) throw error;
        });
        if (path) layers.unshift({ values: this.#read(path, entry), origin: 'vars_files' });
      }
    } catch (error) {
      this.#loaded.delete(host?.name);
      throw error;
    }
  }

  /** An entry that is a list means the first of them that exists. */
  async #find({ value, span }: Located<Value>, host: InventoryHost | undefined): Promise<string | undefined> {
    const { project } = this.manager;
    const templar = project.templar(this.manager.scope({ host, play: this }));
    const tried: string[] = [];
    for (const candidate of isList(value) ? locatedItems(value, span) : [{ value, span }]) {
      const rendered = await templar.settle(() => templar.render(candidate.value));
      for (const name of [rendered ?? []].flat().map(str)) {
        const places = [this.play.folder, join(this.play.folder, 'vars')];
        const path = places.map((folder) => project.settings.config.path(name, folder)).find(isFile);
        if (path) return resolve(path);
        tried.push(name);
      }
    }
    // Without a host the name may have come out differently, as with `default`.
    if (tried.length === 0 || (!host && this.#dependsOnHost)) return undefined;
    const summary = `the vars file ${tried.map((name) => `"${name}"`).join(' or ')} was not found`;
    project.report({
      severity: 'warning',
      code: 'file-not-found',
      summary,
      span,
      hint: `names are relative to ${this.play.folder}`,
    });
    return undefined;
  }

  #read(path: string, { span }: Located<Value>): Dict {
    const value = this.manager.project.files.readData(path) ?? new Map();
    if (isList(value) && value.every(isDict)) return new Map(value.flatMap((part) => [...part]));
    return Fields.of(path, { value, span }).dict;
  }
}
