import { join } from 'node:path';
import manifest from '../../../package.json' with { type: 'json' };
import { ansibleCoreFolder } from '../../config/ansible-core.ts';
import { reasonForVersion } from '../../config/ansible-version.ts';
import type { Settings } from '../../config/settings.ts';
import { repr } from '../../values/repr.ts';
import type { Io } from './io.ts';

/** Tools read the version of ansible-core and the places of its files from this, so it keeps Ansible's layout. */
export function describeVersion(command: string, settings: Settings): string {
  const core = ansibleCoreFolder(settings);
  return [
    `${command} [core ${settings.ansibleVersion}]`,
    `  config file = ${settings.config.file?.path ?? 'None'}`,
    `  configured module search path = ${repr([...settings.library])}`,
    `  ansible python module location = ${core ? join(core, 'ansible') : 'None'}`,
    `  ansible collection location = ${settings.collectionsPath.join(':')}`,
    `  executable location = ${process.argv[1]}`,
    `  fettle version = ${manifest.version}`,
    `  follows ansible-core = ${settings.ansibleVersion}, ${reasonForVersion(settings)}`,
    `  node version = ${process.versions.node} (${process.execPath})`,
  ].join('\n');
}

/** What -v and -vv show before a run. */
export function announceSettings(settings: Settings, { onEvent, name }: Io): void {
  const path = settings.config.file?.path;
  if (settings.verbosity > 1) onEvent({ type: 'log', verbosity: 2, message: describeVersion(name, settings) });
  onEvent({
    type: 'log',
    verbosity: 1,
    message: path ? `Using ${path} as config file` : 'No config file found; using defaults',
  });
}
