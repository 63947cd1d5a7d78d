import { basename } from 'node:path';
import { isFile } from '../../machine/file-system.ts';
import { writtenText } from '../../playbook/fields.ts';
import type { Task } from '../../playbook/task.ts';
import { fileNameIn, searchFile } from '../../plugin/find-file.ts';
import type { ControllerFile } from '../../plugin/traits.ts';
import type { RenderFileOptions } from '../../template/model/contracts.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { Template } from '../../values/deferred.ts';
import { positionsOf } from '../../values/positions.ts';
import { type Dict, isDict } from '../../values/value.ts';
import { searchPath } from '../../variables/magic.ts';
import type { Outline } from '../outline/outline.ts';
import { type Reach, unless } from '../outline/reach.ts';
import type { Checking } from './tasks.ts';

export interface FoundFile {
  readonly name: string;
  /** Undefined when it is not there. */
  readonly path: string | undefined;
}

function sourceOption({ invocation: { args, spread }, lineage }: Task, { options, onlyWith }: ControllerFile) {
  const mayGetMore = spread.length + lineage.moduleDefaults.length > 0;
  const mayBeRemote = Object.entries(onlyWith ?? {}).some(
    ([name, usual]) => mayGetMore || parseBoolean(args.get(name) ?? usual) !== usual,
  );
  return mayBeRemote ? undefined : options.find((name) => args.get(name));
}

/** The files that a task reads on the controller. Undefined when only the run can name them. */
export async function filesOf(outline: Outline, task: Task, file: ControllerFile): Promise<FoundFile[] | undefined> {
  const option = sourceOption(task, file);
  if (!option) return [];
  const written = task.invocation.args.get(option) ?? null;
  const names = (await outline.foresee(task, written))?.filter((name) => typeof name === 'string');
  return names?.map((text) => {
    const name = fileNameIn(text, file);
    return { name, path: searchFile(searchPath(task.lineage, outline.play.folder), file.folder, name) };
  });
}

/** Finds the controller's files that tasks name, and checks the templates and variables in them. */
export class FileChecks {
  /** What other tasks say: a file that is named there may be made as the run goes. */
  #mentioned = '';

  async check(checking: Checking, task: Task, reach: Reach, file: ControllerFile | undefined): Promise<void> {
    const { findings, outline } = checking;
    const { args } = task.invocation;
    const option = (file && sourceOption(task, file)) ?? '';
    for (const { name, path } of (file && (await filesOf(outline, task, file))) ?? []) {
      if (path !== undefined) {
        if (isFile(path)) await findings.attempt(() => checkContent(checking, task, { ...file, path }, reach), reach);
        continue;
      }
      const problem = {
        code: 'file-not-found',
        summary: `the file "${name}" was not found on the controller`,
        span: positionsOf(args)?.valueSpan(option) ?? task.invocation.span,
        hint: name.startsWith('/') ? undefined : `it belongs in ${file?.folder}/ of the role, or beside the playbook`,
      };
      if (this.#mentioned.includes(basename(name))) findings.warn(problem, 'if no earlier task makes it');
      else findings.add(problem, unless(args.get(option) instanceof Template, reach));
    }
    for (const [key, value] of args) if (key !== option) this.#mentioned += ` ${writtenText(value)}`;
  }
}

function checkContent(
  { run, templates }: Checking,
  task: Task,
  { path, holds }: Pick<ControllerFile, 'holds'> & { path: string },
  reach: Reach,
): void {
  const { files } = run.project;
  if (holds === 'variables') {
    const variables = files.readData(path);
    if (isDict(variables)) templates.addVariables(variables);
  }
  const syntax = holds === 'template' && syntaxOf(task.invocation.args);
  if (syntax) templates.check(files.readSource(path), reach, { options: syntax });
}

/** Undefined when a delimiter is itself templated. */
function syntaxOf(args: Dict): RenderFileOptions | undefined {
  const delimiters = [...args].filter(([key]) => /_(start|end)_string$/.test(String(key)));
  if (delimiters.some(([, value]) => typeof value !== 'string')) return undefined;
  const camelCase = (key: string) => key.replace('_start_string', 'Start').replace('_end_string', 'End');
  return Object.fromEntries(delimiters.map(([key, value]) => [camelCase(String(key)), value]));
}
