import { FettleError, messageOf } from '../diagnostics/diagnostic.ts';
import type { CallbackPlugin, Display } from '../plugin/callback.ts';
import type { Project } from '../project/project.ts';
import type { EventBus } from './bus.ts';
import { IsolatedCallback } from './isolated-callback.ts';

export interface CallbackChoice {
  /** Without one, nothing is printed and no stdout callback is loaded. */
  readonly display?: Display;
  readonly adHoc: boolean;
  /** Plugins, or their names. One that prints the run takes the place of `stdout_callback`. */
  readonly extra?: readonly (CallbackPlugin | string)[];
}

type Named = readonly [name: string, plugin: CallbackPlugin];

const SILENT: Display = { columns: 79, print() {}, banner() {}, diagnostic() {} };

/** Loads the callback that prints the run and those that are enabled, and subscribes them. */
export async function attachCallbacks(bus: EventBus, project: Project, choice: CallbackChoice): Promise<void> {
  const { settings, plugins, report } = project;
  const { display = SILENT, extra = [] } = choice;

  const load = async (name: string): Promise<Named> => [name, await plugins.require('callback', name)];
  const configured = !choice.adHoc || settings.binAnsibleCallbacks;
  const given = await Promise.all(
    extra.map((plugin, i): Named | Promise<Named> =>
      typeof plugin === 'string' ? load(plugin) : [`#${i + 1}`, plugin],
    ),
  );
  const needsPrinter = choice.display && !given.some(([, plugin]) => plugin.stdout);
  const isTerse = choice.adHoc && (!configured || settings.stdoutCallback === 'default');
  const printer = needsPrinter ? [await load(isTerse ? 'minimal' : settings.stdoutCallback)] : [];
  const enabled = configured ? await loadEnabled(project) : [];

  const attached = new Set<CallbackPlugin>();
  for (const [name, plugin] of [...printer, ...given, ...enabled]) {
    if (attached.has(plugin)) continue;
    attached.add(plugin);
    const callback = new IsolatedCallback(name, plugin, { display, settings }, report);
    // Until it has started, its output could fall behind the warnings and prompts around it.
    if (plugin.stdout) await callback.settled();
    bus.subscribe(callback.send, { close: callback.close, revealsDebug: plugin.stdout });
  }
}

/** One that cannot be loaded is a warning: the run does not depend on it. */
async function loadEnabled({ settings, plugins, report }: Project): Promise<Named[]> {
  const loaded: Named[] = [];
  const found = plugins.finder.local('callback').map(({ name }) => name);
  for (const name of new Set([...settings.callbacksEnabled, ...found])) {
    try {
      const plugin = await plugins.require('callback', name);
      const isWanted = !plugin.needsEnabling || settings.callbacksEnabled.includes(name);
      if (isWanted && !plugin.stdout) loaded.push([name, plugin]);
    } catch (error) {
      const hint = error instanceof FettleError ? error.diagnostic.hint : undefined;
      report({
        severity: 'warning',
        code: 'callback-skipped',
        summary: `skipping a callback: ${messageOf(error)}`,
        hint,
      });
    }
  }
  return loaded;
}
