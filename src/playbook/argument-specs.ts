import { join, parse } from 'node:path';
import { FettleError } from '../diagnostics/diagnostic.ts';
import { needsRendering } from '../template/runtime/lazy.ts';
import { parseBoolean } from '../values/boolean.ts';
import { fromPlain, type PlainObject } from '../values/plain.ts';
import { isDict, type Value } from '../values/value.ts';
import { Fields, writtenText } from './fields.ts';
import type { Lineage } from './lineage.ts';
import { implicitTask, type Play } from './play.ts';
import { findRoleFile } from './role-search.ts';
import type { Task } from './task.ts';
import type { TaskLoader } from './task-loader.ts';

/** The task that checks a role's variables against its argument spec, if the entry point has one. */
export function validationTask(specs: Fields | undefined, entry: string, lineage: Lineage, loader: TaskLoader): Task[] {
  const spec = specs?.mapping(entry);
  if (!spec) return [];
  const description = spec.get('short_description');
  const name = `Validating arguments against arg spec '${entry}'${description ? ` - ${writtenText(description)}` : ''}`;
  const { shortName, path } = lineage.role?.parts ?? {};
  const context = { type: 'role', name: shortName, argument_spec_name: entry, path };
  return [specTask(name, spec, context, lineage, loader)];
}

function specTask(name: string, spec: Fields, context: PlainObject, lineage: Lineage, loader: TaskLoader): Task {
  const args = fromPlain({
    argument_spec: withoutProse(spec.get('options') ?? new Map()),
    provided_arguments: lineage.role?.parts.params[0]?.values ?? new Map(),
    validate_args_context: context,
  });
  const tags = [...lineage.tags, 'always'];
  const action = loader.context.serving('argument-specs');
  return implicitTask({ name, action, args, span: spec.span }, { ...lineage, tags });
}

/** Descriptions, and defaults that are templates, only document the role: rendering them could fail. */
function withoutProse(options: Value): Value {
  if (!isDict(options)) return options;
  const clean = (option: Value): Value => {
    if (!isDict(option)) return option;
    const kept = [...option].filter(
      ([key, value]) => key !== 'description' && !(key === 'default' && needsRendering([value])),
    );
    return new Map(kept.map(([key, value]) => [key, key === 'options' ? withoutProse(value) : value]));
  };
  return new Map(Array.from(options, ([name, option]) => [name, clean(option)]));
}

/** For `validate_argspec`: true for the spec with the play's name, or a name. Specs are in PLAYBOOK.meta.yml. */
export async function playValidationTask(play: Play, loader: TaskLoader): Promise<Task[]> {
  const { value, span } = play.fields.located('validate_argspec');
  const asked = value === null ? 'false' : await loader.staticText({ value, span }, play.lineage);
  if (parseBoolean(asked) === false) return [];
  const entry = parseBoolean(asked) ? await loader.staticText({ value: play.name, span }, play.lineage) : asked;
  const { dir, name } = parse(play.lineage.imports.at(-1) ?? '');
  const file = findRoleFile(dir, `${name}.meta`);
  const specs = file
    ? Fields.of(file, { value: loader.context.readData(file), span }).mapping('argument_specs')
    : undefined;
  const spec = specs?.mapping(entry);
  if (!spec) {
    const summary = `${join(dir, `${name}.meta.yml`)} has no argument spec named "${entry}"`;
    throw new FettleError({
      code: 'no-argument-spec',
      summary,
      span,
      hint: `write it under argument_specs.${entry}.options`,
    });
  }
  const context = { type: 'play', name: entry, argument_spec_name: entry, path: file };
  return [specTask(`Validating arguments against arg spec ${entry}`, spec, context, play.lineage, loader)];
}
