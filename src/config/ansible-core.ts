import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FettleError } from '../diagnostics/diagnostic.ts';
import { entriesOf } from '../machine/file-system.ts';
import type { Settings } from './settings.ts';

const found = new WeakMap<Settings, string | undefined>();

/**
 * The folder of Python packages that holds the user's own ansible-core, if there is one. fettle runs without it; with
 * it, its modules and the collections installed beside it can be used. It is found without starting Python.
 */
export function ansibleCoreFolder(settings: Settings): string | undefined {
  if (!found.has(settings)) {
    const isCore = (folder: string) => existsSync(join(folder, 'ansible/module_utils/basic.py'));
    found.set(settings, candidates(settings).find(isCore));
  }
  return found.get(settings);
}

function candidates({ ansibleCore, config }: Settings): string[] {
  if (ansibleCore !== 'auto') return ansibleCore === 'none' ? [] : [config.path(ansibleCore)];
  const split = (list = '') => list.split(':').filter(Boolean);
  // pipx and virtual environments link or put their commands in PREFIX/bin.
  const commands = split(config.env.PATH).map((folder) => join(folder, 'ansible-playbook'));
  const prefixes = commands.filter(existsSync).map((command) => dirname(dirname(realpathSync(command))));
  return [
    ...split(config.env.PYTHONPATH),
    ...[...prefixes, config.path('~/.local'), '/usr/local', '/usr'].flatMap(packageFolders),
  ];
}

function packageFolders(prefix: string): string[] {
  // conda links python3.1 to the real folder.
  const pythons = entriesOf(join(prefix, 'lib')).filter(
    (entry) => entry.name.startsWith('python3') && entry.isDirectory(),
  );
  return pythons.flatMap(({ name }) =>
    ['site-packages', 'dist-packages'].map((folder) => join(prefix, 'lib', name, folder)),
  );
}

/** The Python that ansible-core was installed for: PREFIX/lib/python3.12/site-packages has PREFIX/bin/python3.12. */
export function ansiblePython(settings: Settings): string | undefined {
  const core = ansibleCoreFolder(settings);
  if (!core) return undefined;
  const [, prefix = '/', name = 'python3'] = /^(.*)\/lib(?:64)?\/(python[\d.]+)\/[\w-]+\/?$/.exec(core) ?? [];
  return [join(prefix, 'bin', name), join(prefix, 'bin/python3')].find(existsSync) ?? name;
}

export function needsAnsibleCore(label: string): FettleError {
  return new FettleError({
    code: 'python-plugin',
    summary: `${label} is written in Python, and needs ansible-core`,
    hint: 'install ansible-core on the controller, or name its folder in the ansible_core setting',
  });
}
