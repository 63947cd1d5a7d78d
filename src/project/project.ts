import { existsSync } from 'node:fs';
import type { SettingState } from '../config/describe.ts';
import type { Settings } from '../config/settings.ts';
import { follows, lacks } from '../config/version-rules.ts';
import { diagnosticKey, FettleError, type Report } from '../diagnostics/diagnostic.ts';
import { PluginFinder } from '../loader/finder.ts';
import { PluginRegistry } from '../loader/registry.ts';
import { Collections, coreName } from '../playbook/collections.ts';
import type { Controller, Terminal } from '../plugin/controller.ts';
import type { Emit } from '../plugin/events.ts';
import type { Builtins } from '../plugin/kinds.ts';
import { bindLookup } from '../plugin/lookup.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Found, Lookup, Scope, Templar, TemplateEnvironment } from '../template/model/contracts.ts';
import { oldTemplars } from '../template/old/engine.ts';
import { effectGuard, waitIfCheap } from '../template/runtime/settle.ts';
import { createTemplar } from '../template/templar.ts';
import type { Vaulted } from '../values/deferred.ts';
import type { Keyring } from '../vault/keyring.ts';
import { FileLoader } from './files.ts';
import { loadPluginFile } from './load-plugin.ts';

export interface ProjectParts {
  readonly settings: Settings;
  readonly builtins: Builtins;
  readonly keyring: Keyring;
  readonly secrets: Secrets;
  readonly terminal: Terminal;
  readonly emit: Emit;
  /** Ends renders that take long. */
  readonly signal?: AbortSignal;
}

/** Everything on the controller that a run draws on: settings, files, vaults, plugins and templates. */
export class Project implements Controller {
  readonly settings: Settings;
  readonly secrets: Secrets;
  readonly keyring: Keyring;
  readonly terminal: Terminal;
  readonly emit: Emit;
  readonly files: FileLoader;
  readonly collections: Collections;
  readonly plugins: PluginRegistry;
  readonly #createTemplar: typeof createTemplar;
  readonly #templates: TemplateEnvironment;
  readonly #plaintexts = new Set<string>();
  readonly #closers: { close(): void; interrupt(): void }[] = [];

  readonly #reported = new Set<string>();

  readonly report: Report = (diagnostic) => {
    const key = diagnosticKey(diagnostic);
    if (!this.#reported.has(key)) effectGuard()?.({ kind: 'notice', name: diagnostic.code });
    this.#reported.add(key);
    this.emit({ type: 'diagnostic', diagnostic });
  };

  constructor({ settings, builtins, keyring, secrets, terminal, emit, signal }: ProjectParts) {
    this.settings = settings;
    this.secrets = secrets;
    this.keyring = keyring;
    this.terminal = terminal;
    this.emit = emit;
    this.files = new FileLoader(keyring, secrets, this.report, settings.duplicateDictKey);
    this.collections = new Collections(settings);
    const finder = new PluginFinder(settings, this.collections, (path) => this.files.readData(path));
    this.plugins = new PluginRegistry(
      builtins,
      finder,
      (kind, file) => loadPluginFile(this, kind, file),
      settings.pythonModules,
    );
    this.#createTemplar = follows(settings, 'oldTemplates')
      ? oldTemplars({ isNative: settings.jinja2Native, lacks: (name) => lacks(settings, name), coreName })
      : createTemplar;
    this.#templates = {
      filter: (name) => this.plugins.find('filter', name),
      test: (name) => this.plugins.find('test', name),
      lookup: (name) => this.#lookup(name),
      wouldLoad: (kind, name) => this.plugins.wouldLoad(kind, name),
      isUsersOwn: (plugin) => this.plugins.isUsersOwn(plugin),
      pluginNames: (kind) => this.plugins.names(kind),
      decrypt: (value) => this.#decrypt(value),
      isVaulted: (text) => this.#plaintexts.has(text),
      conceal: (secret) => this.secrets.add(secret),
      readTemplate: (path) => (existsSync(path) ? this.files.readSource(path) : undefined),
      refusesBrokenConditionals: !settings.allowBrokenConditionals,
      extensions: settings.jinja2Extensions,
      isAuthored: (text) => this.files.isAuthored(text),
      report: this.report,
      limit: { signal },
    };
  }

  /** Plugins and collections beside a playbook count from the start, since the inventory may need them. */
  addPlaybookFolder(folder: string): void {
    this.collections.addPlaybookFolder(folder);
    this.plugins.addFolder(folder);
  }

  templar(scope: Scope): Templar {
    return this.#createTemplar(this.#templates, scope);
  }

  /** For looking at a project without running it: a lookup may write files or start programs. */
  templarWithoutLookups(scope: Scope): Templar {
    const lookup = (name: string): Lookup => ({
      call() {
        throw new FettleError({ code: 'lookup-not-run', summary: `it needs the ${name} lookup` });
      },
    });
    return this.#createTemplar({ ...this.#templates, lookup }, scope);
  }

  async pluginSettings(kind: string, name: string): Promise<ReadonlyMap<string, SettingState> | undefined> {
    return (await import('../foreign/documentation/plugin-settings.ts')).documentedSettings(this, kind, name);
  }

  log(verbosity: number, message: string, host?: string): void {
    this.emit({ type: 'log', verbosity, message, host });
  }

  onClose(close: () => void, interrupt = close): void {
    this.#closers.push({ close, interrupt });
  }

  /** Ends the work that tasks may be waiting for, and leaves what it takes to wind the run up. */
  interrupt(): void {
    for (const { interrupt } of this.#closers) interrupt();
  }

  /** Ends the programs that plugins keep on the controller. */
  close(): void {
    for (const { close } of this.#closers.splice(0)) close();
  }

  #lookup(name: string): Found<Lookup> {
    const found = this.plugins.find('lookup', name);
    if (found instanceof Promise) return found.then(() => this.#lookup(name));
    return found && bindLookup(found, this);
  }

  #decrypt(value: Vaulted): string {
    waitIfCheap(() => this.files.prepareToDecrypt(value));
    const text = this.files.decrypt(value);
    this.#plaintexts.add(text);
    return text;
  }
}
