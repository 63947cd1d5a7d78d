// Which version of ansible-core a run stands in for.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ExitCode, FettleError } from '../diagnostics/diagnostic.ts';
import { ansibleCoreFolder } from './ansible-core.ts';
import type { Settings } from './settings.ts';

/** The newest version whose answers fettle has been compared with. */
export const NEWEST_VERSION = '2.20.3';

/** As in 2.17, 2.17.6, 2.19.0rc1 and 2.21.0.dev0. */
const VERSION = /^(\d+\.\d+)(\.\d+[\w.+-]*)?$/;

/** The full version that the setting means, while it is still as the user wrote it. */
export function chooseVersion(settings: Settings): string {
  const { ansibleVersion: written, config } = settings;
  if (written === 'auto' || written === '') return installedVersion(settings) ?? NEWEST_VERSION;
  const [, release, rest = '.0'] = VERSION.exec(written) ?? [];
  if (release) return release + rest;
  const origin = config.origins.get('ansibleVersion');
  throw new FettleError(
    {
      code: 'bad-setting',
      summary: `ansible_version must be auto or a version of ansible-core, such as 2.17.6, not "${written}"`,
      span: origin?.from === 'file' ? origin.span : undefined,
    },
    ExitCode.badOptions,
  );
}

/** Why `settings.ansibleVersion` is what it is, as words that can follow the number. */
export function reasonForVersion(settings: Settings): string {
  const installed = installedVersion(settings);
  if (installed === settings.ansibleVersion) return `as installed in ${ansibleCoreFolder(settings)}`;
  const origin = settings.config.origins.get('ansibleVersion');
  if (origin?.from === 'env') return `as ${origin.variable} says`;
  if (origin?.from === 'file') return `as ansible_version in ${origin.span.file.path} says`;
  if (origin?.from === 'flag') return 'as the ansibleVersion setting says';
  return 'the newest that fettle follows, since it found no ansible-core';
}

function installedVersion(settings: Settings): string | undefined {
  const folder = ansibleCoreFolder(settings);
  if (!folder) return undefined;
  try {
    const source = readFileSync(join(folder, 'ansible/release.py'), 'utf8');
    const version = /^__version__ *= *['"](.*?)['"]/m.exec(source)?.[1];
    return version && VERSION.test(version) ? version : undefined;
  } catch {
    return undefined;
  }
}
