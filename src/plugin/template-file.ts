import { statSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, resolve } from 'node:path';
import { follows } from '../config/version-rules.ts';
import type { SourceFile } from '../diagnostics/diagnostic.ts';
import { nameOfUser } from '../machine/accounts.ts';
import type { RenderFileOptions, Templar } from '../template/model/contracts.ts';
import { PyDateTime } from '../values/dates/datetime.ts';
import { formatEpoch } from '../values/dates/strftime.ts';
import { sourceText } from '../values/deferred.ts';
import { LazyDict } from '../values/lazy-dict.ts';
import type { Dict, Value } from '../values/value.ts';
import type { TaskContext } from './module.ts';

/** The part of a module's or a lookup's context that a template file needs. */
type TemplateFileContext = Pick<TaskContext, 'controller' | 'templar' | 'searchPath' | 'findFile'>;

export interface TemplateFile {
  readonly file: SourceFile;
  /** Sees `ansible_managed`, `template_path` and the rest. */
  readonly templar: Templar;
  /** Where its includes are looked for. */
  readonly options: RenderFileOptions;
}

/** Finds a template, and gives what is needed to render it: `templar.renderFile(file, options)`. */
export function openTemplateFile(
  context: TemplateFileContext,
  name: string,
  destination: string | null = null,
): TemplateFile {
  const { controller, templar } = context;
  const path = resolve(context.findFile('templates', name));
  const folders = [...new Set([...context.searchPath, dirname(path)])];
  const modified = () => statSync(path).mtimeMs / 1000;
  const variables = new Map<Value, () => Value>([
    ['ansible_search_path', () => folders],
    ['template_destpath', () => destination],
    ['template_fullpath', () => path],
    ['template_host', hostname],
    ['template_mtime', () => PyDateTime.fromEpoch(modified())],
    ['template_path', () => name],
    ['template_run_date', () => PyDateTime.now()],
    ['template_uid', () => ownerOf(path)],
  ]);
  if (follows(controller.settings, 'managedSettingWins') || templar.scope.get('ansible_managed') === undefined) {
    variables.set('ansible_managed', () => managedText(controller.settings.ansibleManaged, modified));
  }
  return {
    file: controller.files.readSource(path),
    templar: templar.with(onDemand(variables)),
    options: { searchPath: folders.flatMap((folder) => [`${folder}/templates`, folder]) },
  };
}

function onDemand(makers: ReadonlyMap<Value, () => Value>): Dict {
  return new LazyDict({ keys: () => makers.keys(), has: (key) => makers.has(key), get: (key) => makers.get(key)?.() });
}

const MANAGED_FIELDS: Readonly<Record<string, string>> = {
  '{file}': '{{ template_path }}',
  '{host}': '{{ template_host }}',
  '{uid}': '{{ template_uid }}',
  '{{': '{',
  '}}': '}',
};

/** The setting may hold `{file}`, `{host}` and `{uid}`, and strftime's codes for the template's time. */
function managedText(setting: string, modified: () => number): Value {
  const dated = setting.includes('%') ? formatEpoch(setting, modified()) : setting;
  return sourceText(dated.replace(/\{\{|\}\}|\{\w+\}/g, (field) => MANAGED_FIELDS[field] ?? field));
}

function ownerOf(path: string): Value {
  const { uid } = statSync(path);
  return nameOfUser(uid) ?? uid;
}
