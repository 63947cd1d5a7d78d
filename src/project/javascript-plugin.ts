import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createJiti } from 'jiti';
import type { Settings } from '../config/settings.ts';
import { FettleError, messageOf } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import * as pluginApi from '../entries/plugin.ts';
import { holdsMany, type PluginFile } from '../loader/plugin-files.ts';
import type { PluginKind } from '../plugin/kinds.ts';

/** The members by which a plugin of each kind is known: it must have one of them. */
const METHODS: Readonly<Record<PluginKind, readonly string[]>> = {
  action: ['run'],
  become: ['prepare'],
  cache: ['open'],
  callback: ['start'],
  connection: ['connect'],
  filter: ['call'],
  inventory: ['load'],
  lookup: ['run'],
  module: ['run', 'decide'],
  shell: ['commandLine'],
  strategy: ['run'],
  terminal: ['prompts'],
  test: ['call'],
  vars: ['open'],
};

/** Loads a .ts or .js plugin. Its `fettle/plugin` is the running one, so there is nothing to install beside it. */
export async function loadJavaScript(
  kind: PluginKind,
  file: PluginFile,
  settings: Settings,
): Promise<Map<string, unknown>> {
  const { default: main, ...named } = await evaluate(file.path, settings);
  const isPlugin = (value: unknown) =>
    typeof value === 'object' && value !== null && METHODS[kind].some((name) => name in value);
  const exported = holdsMany(kind) ? [...Object.entries(named), ...Object.entries(main ?? {})] : [];
  const plugins = new Map([[file.name, main] as const, ...exported].filter(([, value]) => isPlugin(value)));
  // A file among filters may be no more than their helper.
  if (plugins.size > 0 || holdsMany(kind)) return plugins;
  const define = `define${kind.charAt(0).toUpperCase()}${kind.slice(1)}`;
  const hint = `end it with: export default ${define}({ ... }), importing ${define} from 'fettle/plugin'`;
  throw new FettleError({ code: 'bad-plugin', summary: `${file.path} does not export a ${kind} plugin`, hint });
}

/** What `await` and the code that jiti writes look for in any module. */
const PROBED = ['then', '__esModule', 'default'];

/** Otherwise a name that is not exported would be undefined, and its use would fail without saying why. */
function checkExported(name: string, path: string): void {
  if (name in pluginApi || PROBED.includes(name)) return;
  throw new FettleError({
    code: 'bad-plugin',
    summary: `the plugin ${path} uses ${name}, which fettle/plugin does not export`,
    hint: didYouMean(name, Object.keys(pluginApi)) ?? 'docs/plugin-reference.md lists what it exports',
  });
}

/** The names that compiled code takes from `fettle/plugin`. Unlike the source, it holds no types. */
function namesUsedIn(code: string): string[] {
  const [, variable] = /\b(_\w+) = await jitiImport\("fettle\/plugin"\)/.exec(code) ?? [];
  return variable ? (code.match(new RegExp(`(?<=(?<![\\w.#$])${variable}\\.)\\w+`, 'g')) ?? []) : [];
}

async function evaluate(path: string, settings: Settings): Promise<Record<string, unknown>> {
  // The plugin's own file is checked before it runs. The files that it imports are checked as they use each name.
  const api = new Proxy(pluginApi, {
    get(target, name) {
      if (typeof name === 'string') checkExported(name, path);
      return Reflect.get(target, name);
    },
  });
  const jiti = createJiti(path, {
    virtualModules: { 'fettle/plugin': api },
    // The default is under /tmp, where another user could leave code for root to run.
    fsCache: join(settings.home, 'fettle-cache'),
    interopDefault: false,
    moduleCache: false,
  });
  try {
    const source = readFileSync(path, 'utf8');
    const compiled = jiti.transform({ source, filename: path, ts: /\.[cm]?ts$/.test(path), async: true });
    for (const name of namesUsedIn(compiled)) checkExported(name, path);
    const exported = Object(await jiti.evalModule(source, { filename: path, async: true, forceTranspile: true }));
    return '__esModule' in exported ? { ...exported } : { default: exported };
  } catch (error) {
    if (error instanceof FettleError && error.code === 'bad-plugin') throw error;
    throw new FettleError({ code: 'bad-plugin', summary: `cannot load the plugin ${path}: ${messageOf(error)}` });
  }
}
