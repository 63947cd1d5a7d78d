import { FettleError } from '../../diagnostics/diagnostic.ts';
import type { PluginFile } from '../../loader/plugin-files.ts';
import type { HostedShell } from '../../plugin/shell.ts';
import { str } from '../../values/repr.ts';
import type { ForeignProject } from '../project.ts';
import { describePlugin, hostPlugin } from './ansible.ts';

export async function loadPythonShell(project: ForeignProject, file: PluginFile): Promise<HostedShell> {
  const plugin = describePlugin('shell', file);
  const worker = await hostPlugin(project, 'shell', file);
  worker.outlastsInterrupt = true;
  if (await worker.call('fettle_shell.is_for_windows', [plugin])) {
    throw new FettleError({ code: 'python-plugin', summary: `fettle cannot use ${worker.label}: it is for Windows` });
  }
  return {
    doc: `Written in Python: ${file.path}`,
    async wrap(executable, argv) {
      return [executable, '-c', str(await worker.call('fettle_shell.command', [plugin, executable, [...argv]]))];
    },
  };
}
