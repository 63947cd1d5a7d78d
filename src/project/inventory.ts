import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Settings } from '../config/settings.ts';
import { FettleError, type Problem } from '../diagnostics/diagnostic.ts';
import type { InventoryAdditions } from '../inventory/additions.ts';
import { Inventory } from '../inventory/inventory.ts';
import type { InventoryContext } from '../plugin/inventory.ts';
import { compareText } from '../text/strings.ts';
import { compileRegex } from '../values/regex/index.ts';
import type { Dict } from '../values/value.ts';
import { inventoryContext } from './inventory-context.ts';
import type { Project } from './project.ts';

const NEVER_A_SOURCE = /^\.|^(host_vars|group_vars|vars_plugins)$/;

/** Reads the sources in order: files, folders, programs and lists of hosts. By default, the `inventory` setting's. */
export async function loadInventory(project: Project, sources?: readonly string[], extraVars?: Dict, refresh = false) {
  const { settings, report } = project;
  const written = (sources ?? settings.inventory).filter(Boolean);
  const placed = written.map((source) => (source.includes(',') ? source : settings.config.path(source)));
  const inventory = new Inventory(placed, settings, report);
  const wereNamed = sources !== undefined || settings.config.origins.get('inventory')?.from === 'flag';
  await new SourceReader(project, inventory, extraVars, refresh).readAll(wereNamed);
  return inventory;
}

/** Reads the sources again into the same inventory. Its hosts and groups are new objects afterwards. */
export async function refreshInventory(
  project: Project,
  inventory: Inventory,
  additions: InventoryAdditions,
  extraVars?: Dict,
): Promise<void> {
  inventory.clear();
  await new SourceReader(project, inventory, extraVars, true).readAll(false);
  additions.replay();
}

class SourceReader {
  readonly #context: InventoryContext;
  #anyWasRead = false;

  constructor(
    private readonly project: Project,
    private readonly inventory: Inventory,
    extraVars: Dict | undefined,
    refresh: boolean,
  ) {
    this.#context = inventoryContext(project, inventory, extraVars ?? new Map(), refresh);
  }

  async readAll(mustExist: boolean): Promise<void> {
    const { inventory } = this;
    const { settings, report } = this.project;
    for (const source of inventory.sources) {
      const path = settings.config.path(source);
      if (existsSync(path)) await this.#readPath(path, []);
      else if (source.includes(',')) await this.#read(source);
      else if (mustExist) this.#reject(missing(source));
      else if (settings.config.origins.get('inventory')?.from !== 'default') {
        report({ ...missing(source), severity: 'warning' });
      }
    }
    inventory.currentSource = undefined;
    inventory.reconcile();
    if (this.#anyWasRead) return;
    const problem = {
      code: 'no-inventory',
      summary: 'no inventory was read, so the only host is the implicit localhost',
    };
    if (settings.unparsedIsFailed) throw new FettleError(problem);
    if (settings.inventoryUnparsedWarning && settings.localhostWarning) report({ ...problem, severity: 'warning' });
  }

  async #readPath(path: string, enclosing: readonly string[]): Promise<void> {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return this.#reject(missing(path));
    if (!stats.isDirectory()) return this.#read(path, dirname(path));
    const real = realpathSync(path);
    if (enclosing.includes(real)) return; // a link back to a folder that is being read
    for (const name of sourcesIn(path, this.project.settings)) {
      await this.#readPath(join(path, name), [...enclosing, real]);
    }
  }

  async #read(source: string, folder?: string): Promise<void> {
    this.inventory.currentSource = { file: source, folder };
    try {
      await this.#load(source);
      this.#anyWasRead = true;
    } catch (error) {
      if (!(error instanceof FettleError)) throw error;
      const { diagnostic } = error;
      this.#reject(diagnostic.span ? diagnostic : { ...diagnostic, summary: `${source}: ${diagnostic.summary}` });
    }
  }

  async #load(source: string): Promise<void> {
    const { plugins, settings, report } = this.project;
    let failure: FettleError | undefined;
    for (const name of settings.inventoryEnablePlugins) {
      if (!plugins.has('inventory', name)) {
        report({ severity: 'warning', code: 'unknown-inventory', summary: `there is no inventory plugin "${name}"` });
      }
      try {
        const plugin = await plugins.find('inventory', name);
        if (await plugin?.accepts?.(source, this.project)) return await plugin?.load(source, this.#context);
      } catch (error) {
        // Many Python plugins accept any file, and count on the next plugin being tried when they fail.
        if (!(error instanceof FettleError && plugins.fileOf('inventory', name)?.path.endsWith('.py')))
          throw failure ?? error;
        failure ??= error;
      }
    }
    if (failure) throw failure;
    const summary = `none of the enabled inventory plugins (${settings.inventoryEnablePlugins.join(', ')}) reads it`;
    throw new FettleError({ code: 'inventory-format', summary });
  }

  #reject(problem: Problem): void {
    if (this.project.settings.anyUnparsedIsFailed) throw new FettleError(problem);
    this.project.report({ ...problem, severity: 'warning' });
  }
}

function sourcesIn(folder: string, settings: Settings): string[] {
  const patterns = settings.inventoryIgnorePatterns.map((pattern) => compileRegex(pattern));
  const isIgnored = (name: string) =>
    NEVER_A_SOURCE.test(name) ||
    settings.inventoryIgnoreExtensions.some((ending) => name.endsWith(ending)) ||
    patterns.some((pattern) => pattern.search(name));
  return readdirSync(folder)
    .filter((name) => !isIgnored(name))
    .sort(compareText);
}

function missing(path: string): Problem {
  return {
    code: 'inventory-missing',
    summary: `the inventory ${path} does not exist`,
    hint: 'a list of hosts needs a comma, even after a single name: -i web1,',
  };
}
