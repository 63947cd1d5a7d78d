import { type PluginFile, windowsPathOf } from '../../loader/plugin-files.ts';
import { chunksOf, isFile } from '../../machine/file-system.ts';
import type { RunModule } from '../../plugin/module.ts';
import { bytesToText } from '../../text/bytes.ts';
import type { Dict } from '../../values/value.ts';
import { IMPORTS_MODULE_UTILS, loadForeignModule } from '../module.ts';
import type { ForeignProject } from '../project.ts';
import type { ReachDevice } from '../python-module.ts';

const POWERSHELL_LINE = '#!powershell';

/** A module may have a version for POSIX hosts, one in PowerShell beside it, or both. */
export async function loadModuleVersions(
  project: ForeignProject,
  file: PluginFile,
  reachDevice: ReachDevice,
): Promise<RunModule<Dict>> {
  const [start = ''] = chunksOf(file.path, POWERSHELL_LINE.length);
  const path = start.toString() === POWERSHELL_LINE ? file.path : windowsPathOf(file);
  if (!isFile(path)) return loadForeignModule(project, file, reachDevice);
  const forWindows = (await import('./module.ts')).powerShellModule(project, { ...file, path });
  if (path === file.path || isOnlyDocumentation(project, file)) return forWindows;
  const forPosix = loadForeignModule(project, file, reachDevice);
  return {
    ...forWindows,
    ...forPosix,
    runsOn: ['posix', 'powershell'],
    verify: undefined,
    run: async (args, context) =>
      ((await context.sessionKind()) === 'posix' ? forPosix : forWindows).run(args, context),
  };
}

const isOnlyDocumentation = ({ files }: ForeignProject, { path }: PluginFile) =>
  path.endsWith('.py') && !IMPORTS_MODULE_UTILS.test(bytesToText(files.readBytes(path)));
