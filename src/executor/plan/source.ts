import { fileNameIn, searchFile } from '../../plugin/find-file.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { searchPath } from '../../variables/magic.ts';
import type { Job } from '../task/job.ts';
import type { PreparedCall } from '../task/prepare.ts';

/** The file or folder of the controller's that a call sends to its host, if there is one. */
export function sourceOf({ task, play }: Job, { callee, args }: PreparedCall): string | undefined {
  const file = (callee.action ?? callee.module).controllerFile;
  if (!file) return undefined;
  const isOnHost = Object.entries(file.onlyWith ?? {}).some(
    ([name, usual]) => parseBoolean(args.get(name) ?? usual) !== usual,
  );
  const given = file.options.map((name) => args.get(name)).find((value) => typeof value === 'string');
  const name = !isOnHost && given && fileNameIn(given, file);
  return name ? searchFile(searchPath(task.lineage, play.play.folder), file.folder, name) : undefined;
}
