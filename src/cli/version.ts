import manifest from '../../package.json' with { type: 'json' };
import type { Settings } from '../config/settings.ts';
import { repr } from '../values/repr.ts';

/** Tools read the first line for the version of ansible-core, so it keeps Ansible's layout. */
export function describeVersion(command: string, settings: Settings): string {
  return [
    `${command} [core ${settings.ansibleVersion}]`,
    `  config file = ${settings.config.file?.path ?? 'None'}`,
    `  configured module search path = ${repr([...settings.library])}`,
    `  ansible collection location = ${settings.collectionsPath.join(':')}`,
    `  executable location = ${process.argv[1]}`,
    `  fettle version = ${manifest.version}`,
    `  node version = ${process.versions.node} (${process.execPath})`,
  ].join('\n');
}
