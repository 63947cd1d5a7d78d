import { FettleError } from '../../diagnostics/diagnostic.ts';
import type { Run } from '../../executor/run/run.ts';
import { DEVICE } from '../../plugin/device.ts';
import type { PluginKind } from '../../plugin/kinds.ts';
import type { Layer } from '../../scopes/layer.ts';
import { positionsOf } from '../../values/positions.ts';
import type { Findings } from './findings.ts';
import type { Checking } from './tasks.ts';

/** For each kind: the variable that names a host's plugin, the keyword that it beats, and the setting that both beat. */
const OF_HOSTS = [
  { kind: 'connection', variable: 'ansible_connection', keyword: 'connection', setting: 'transport' },
  { kind: 'become', variable: 'ansible_become_method', keyword: 'become_method', setting: 'becomeMethod' },
  { kind: 'shell', variable: 'ansible_shell_type' },
] as const;

/**
 * Loads the plugins that a host is reached with, and says whether it is a network device. Those that keywords name are
 * checked with the keywords.
 */
export async function checkHostPlugins(
  { run, outline, findings }: Checking,
  layers: readonly Layer[],
): Promise<boolean> {
  const { plugins, settings } = run.project;
  const holding = (variable: string) => layers.find((layer) => layer.values.has(variable))?.values;
  for (const source of OF_HOSTS) {
    const values = holding(source.variable);
    const isBySetting = !values && 'keyword' in source && !outline.play.lineage.keywords[source.keyword];
    const name = isBySetting ? settings[source.setting] : values?.get(source.variable);
    const span = values && positionsOf(values)?.valueSpan(source.variable);
    if (typeof name === 'string') await findings.attempt(() => plugins.require(source.kind, name, span));
  }
  const name =
    holding('ansible_connection')?.get('ansible_connection') ??
    outline.play.lineage.keywords.connection?.value ??
    settings.transport;
  const connection =
    typeof name === 'string'
      ? await Promise.resolve(plugins.find('connection', name)).catch(() => undefined)
      : undefined;
  if (connection?.sessionKind !== DEVICE) return false;
  // Python connections find the plugins of their platform themselves.
  const values = plugins.isUsersOwn(connection) ? undefined : holding('ansible_network_os');
  const platform = values?.get('ansible_network_os');
  const span = values && positionsOf(values)?.valueSpan('ansible_network_os');
  if (typeof platform === 'string') await findings.attempt(() => plugins.require('terminal', platform, span));
  return true;
}

/** Loads the plugins that settings name. Those of the inventory and of variables have been loaded by now. */
export async function checkConfiguredPlugins({ project: { plugins, settings } }: Run, findings: Findings) {
  await findings.attempt(() => plugins.require('callback', settings.stdoutCallback));
  await findings.attempt(() => plugins.require('strategy', settings.strategy));
  const callbacks = [...settings.callbacksEnabled, ...plugins.finder.local('callback').map(({ name }) => name)];
  const dispensable: [PluginKind, string][] = callbacks.map((name) => ['callback', name]);
  for (const [kind, name] of [...dispensable, ['cache', settings.factCaching] as const]) {
    await plugins.require(kind, name).catch((error) => {
      if (!(error instanceof FettleError)) throw error;
      findings.warn({ ...error.diagnostic, summary: `the run goes on without a ${kind} plugin: ${error.message}` });
    });
  }
}
