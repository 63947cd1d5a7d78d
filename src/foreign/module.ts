import { join } from 'node:path';
import { FettleError } from '../diagnostics/diagnostic.ts';
import type { PluginFile } from '../loader/plugin-files.ts';
import { isFile } from '../machine/file-system.ts';
import type { RunModule } from '../plugin/module.ts';
import { bytesToText, textToBytes } from '../text/bytes.ts';
import type { Dict } from '../values/value.ts';
import { programModule } from './program-module.ts';
import type { ForeignProject } from './project.ts';
import { pythonModule, type ReachDevice } from './python-module.ts';

const OLD_IMPORT_MARKER = '#<<INCLUDE_ANSIBLE_MODULE_COMMON>>';
export const IMPORTS_MODULE_UTILS =
  /^[ \t]*(from|import) +(ansible\.module_utils|ansible_collections\.[\w.]+\.module_utils|\.{2,}[\w.]*module_utils)\b/m;
const CONTROL_CHARACTER = /[\0-\x06\x0b\x0e-\x1a\x1c-\x1f\x7f]/;

/** A module that is not in fettle's own language. Its text says how it wants its arguments. */
export function loadForeignModule(
  project: ForeignProject,
  file: PluginFile,
  reachDevice: ReachDevice,
): RunModule<Dict> {
  if (file.collection === 'ansible.builtin' && !file.isFallback) refuseIfHalfAction(file);
  const bytes = project.files.readBytes(file.path);
  if (CONTROL_CHARACTER.test(bytes.toString('latin1', 0, 1024))) return programModule(file, bytes, undefined);
  const text = withUnixLines(bytesToText(bytes)).replace(OLD_IMPORT_MARKER, 'from ansible.module_utils.basic import *');
  if (!IMPORTS_MODULE_UTILS.test(text)) return programModule(file, textToBytes(text), text);
  return pythonModule(project, file, text, reachDevice);
}

/** Without its action plugin, ansible-core's copy would take `src` from the host instead of the controller. */
function refuseIfHalfAction({ path, name }: PluginFile): void {
  if (!isFile(join(path, '../../plugins/action', `${name}.py`))) return;
  throw new FettleError({
    code: 'python-plugin',
    summary: `ansible-core's ${name} module needs its Python action plugin, which fettle cannot run`,
    hint: 'if it is in the python_modules setting, take it out',
  });
}

/** No shell can run a script that was saved on Windows. A carriage return in any other may be meant. */
function withUnixLines(text: string): string {
  return (/^.*\r\n/.test(text) ? text.replaceAll('\r\n', '\n') : text).replace(/^\ufeff/, '');
}
