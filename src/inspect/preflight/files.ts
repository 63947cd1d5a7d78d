import { basename } from 'node:path';
import { isFile } from '../../machine/file-system.ts';
import { writtenText } from '../../playbook/fields.ts';
import { FREE_FORM } from '../../playbook/invocation.ts';
import type { Task } from '../../playbook/task.ts';
import { searchFile } from '../../plugin/find-file.ts';
import type { RenderFileOptions } from '../../template/model/contracts.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { Template } from '../../values/deferred.ts';
import { positionsOf } from '../../values/positions.ts';
import { type Dict, isDict } from '../../values/value.ts';
import { searchPath } from '../../variables/magic.ts';
import type { Outline, Reach } from '../outline/outline.ts';
import type { Checking } from './tasks.ts';

/** The modules that read a file on the controller: the folder it is looked for in, and the options that name it. */
const READERS: Readonly<Record<string, readonly [folder: string, ...options: string[]]>> = {
  copy: ['files', 'src'],
  include_vars: ['vars', 'file', FREE_FORM],
  script: ['files', 'cmd', FREE_FORM],
  template: ['templates', 'src'],
  unarchive: ['files', 'src'],
};

export interface ControllerFile {
  readonly name: string;
  /** Undefined when it is not there. */
  readonly path: string | undefined;
}

function sourceOption({ action, invocation: { args, spread }, lineage }: Task) {
  const [folder, ...options] = (Object.hasOwn(READERS, action) && READERS[action]) || [];
  const option = options.find((name) => args.get(name));
  const mayBeRemote =
    parseBoolean(args.get('remote_src') ?? false) !== false ||
    parseBoolean(args.get('copy') ?? true) !== true ||
    (action !== 'template' && spread.length + lineage.moduleDefaults.length > 0);
  return folder && option && !mayBeRemote ? { folder, option, written: args.get(option) ?? null } : undefined;
}

/** The files that a task reads on the controller. Undefined when only the run can name them. */
export async function filesOf(outline: Outline, task: Task): Promise<ControllerFile[] | undefined> {
  const source = sourceOption(task);
  if (!source) return [];
  const names = (await outline.foresee(task, source.written))?.filter((name) => typeof name === 'string');
  return names?.map((text) => {
    const name =
      task.action === 'script' ? (/^\s*(?:"([^"]*)|'([^']*)|(\S*))/.exec(text)?.slice(1).join('') ?? '') : text.trim();
    return { name, path: searchFile(searchPath(task.lineage, outline.play.folder), source.folder, name) };
  });
}

/** Finds the controller's files that tasks name, and checks the templates and variables in them. */
export class FileChecks {
  /** What other tasks say: a file that is named there may be made as the run goes. */
  #mentioned = '';

  async check(checking: Checking, task: Task, reach: Reach): Promise<void> {
    const { findings, outline } = checking;
    const { args } = task.invocation;
    const source = sourceOption(task);
    for (const { name, path } of (await filesOf(outline, task)) ?? []) {
      if (path !== undefined) {
        if (isFile(path)) await findings.attempt(() => checkContent(checking, task, path, reach), reach);
        continue;
      }
      const problem = {
        code: 'file-not-found',
        summary: `the file "${name}" was not found on the controller`,
        span: positionsOf(args)?.valueSpan(source?.option ?? '') ?? task.invocation.span,
        hint: name.startsWith('/') ? undefined : `it belongs in ${source?.folder}/ of the role, or beside the playbook`,
      };
      if (this.#mentioned.includes(basename(name))) findings.warn(problem, 'if no earlier task makes it');
      else findings.add(problem, source?.written instanceof Template && reach === 'sure' ? 'conditional' : reach);
    }
    for (const [key, value] of args) if (key !== source?.option) this.#mentioned += ` ${writtenText(value)}`;
  }
}

function checkContent({ run, findings, templates }: Checking, task: Task, path: string, reach: Reach): void {
  const { files } = run.project;
  if (task.action === 'include_vars') {
    const variables = files.readData(path);
    if (isDict(variables)) templates.addVariables(variables);
  }
  const syntax = task.action === 'template' && syntaxOf(task.invocation.args);
  if (syntax) {
    for (const problem of templates.problemsOf(files.readSource(path), syntax)) {
      findings.add(problem, weaken(problem, reach));
    }
  }
}

/** In a template file, a filter may stand in a branch that is never taken. */
const weaken = ({ code }: { code: string }, reach: Reach) =>
  code.startsWith('unknown-') && reach === 'sure' ? 'conditional' : reach;

/** Undefined when a delimiter is itself templated. */
function syntaxOf(args: Dict): RenderFileOptions | undefined {
  const delimiters = [...args].filter(([key]) => /_(start|end)_string$/.test(String(key)));
  if (delimiters.some(([, value]) => typeof value !== 'string')) return undefined;
  const camelCase = (key: string) => key.replace('_start_string', 'Start').replace('_end_string', 'End');
  return Object.fromEntries(delimiters.map(([key, value]) => [camelCase(String(key)), value]));
}
