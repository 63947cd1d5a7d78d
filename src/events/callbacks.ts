import { type Diagnostic, FettleError, messageOf } from '../diagnostics/diagnostic.ts';
import { pythonSourceMatches } from '../loader/plugin-files.ts';
import type { CallbackPlugin, Display } from '../plugin/callback.ts';
import type { HostedCallback, RunView } from '../plugin/hosted-callback.ts';
import type { Project } from '../project/project.ts';
import type { Dict } from '../values/value.ts';
import type { EventBus } from './bus.ts';
import { IsolatedCallback } from './isolated-callback.ts';

export interface CallbackChoice {
  /** Without one, nothing is printed and no stdout callback is loaded. */
  readonly display?: Display;
  readonly adHoc: boolean;
  /** Plugins, or their names. One that prints the run takes the place of `stdout_callback`. */
  readonly extra?: readonly (CallbackPlugin | string)[];
  view(): RunView;
}

type Named = readonly [name: string, plugin: CallbackPlugin | HostedCallback];

const RUNS_WHEN_NAMED = /^\s+CALLBACK_(TYPE *= *["']stdout["']|NEEDS_(ENABLED|WHITELIST) *= *True)\s*$/m;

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

  const attached = new Set<Named[1]>();
  for (const [name, plugin] of [...printer, ...given, ...enabled]) {
    if (attached.has(plugin)) continue;
    attached.add(plugin);
    const shownOn = bus.printer ?? display;
    if ('attach' in plugin) {
      const mask = (variables: Dict) => bus.maskedVariables(variables);
      const maskWritten = (written: Dict) => bus.maskedWritten(written);
      try {
        const { send, close, printer } = await plugin.attach({
          display: shownOn,
          report,
          view: choice.view(),
          mask,
          maskWritten,
        });
        bus.subscribe(send, { close, closesLast: printer !== undefined });
        bus.printer ??= printer;
      } catch (error) {
        if (plugin.stdout) throw error;
        report(skipping(error));
      }
      continue;
    }
    const callback = new IsolatedCallback(name, plugin, { display: shownOn, settings }, report);
    // Until it has started, its output could fall behind the warnings and prompts around it.
    if (plugin.stdout) await callback.settled();
    bus.subscribe(callback.send, { close: callback.close, revealsDebug: plugin.stdout });
  }
}

/** One that cannot be loaded is a warning: the run does not depend on it. */
async function loadEnabled({ settings, plugins, report }: Project): Promise<Named[]> {
  const found = plugins.finder.local('callback').map(({ name }) => name);
  const awake = found.filter((name) => !pythonSourceMatches(plugins.fileOf('callback', name), RUNS_WHEN_NAMED));
  const loading = [...new Set([...settings.callbacksEnabled, ...awake])].map(async (name): Promise<Named[]> => {
    try {
      const plugin = await plugins.require('callback', name);
      const isWanted = !plugin.needsEnabling || settings.callbacksEnabled.includes(name);
      return isWanted && !plugin.stdout ? [[name, plugin]] : [];
    } catch (error) {
      report(skipping(error));
      return [];
    }
  });
  return (await Promise.all(loading)).flat();
}

function skipping(error: unknown): Diagnostic {
  const hint = error instanceof FettleError ? error.diagnostic.hint : undefined;
  return { severity: 'warning', code: 'callback-skipped', summary: `skipping a callback: ${messageOf(error)}`, hint };
}
