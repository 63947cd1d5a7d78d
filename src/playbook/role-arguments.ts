import { Deferred } from '../values/deferred.ts';
import { fromPlain } from '../values/plain.ts';
import { isDict, type Value } from '../values/value.ts';
import { type Fields, writtenText } from './fields.ts';
import type { Lineage } from './lineage.ts';
import { implicitTask } from './play.ts';
import type { Task } from './task.ts';

/** The task that checks a role's variables against its argument spec, if the entry point has one. */
export function validationTask(specs: Fields | undefined, entry: string, lineage: Lineage): Task[] {
  const spec = specs?.mapping(entry);
  if (!spec) return [];
  const description = spec.get('short_description');
  const name = `Validating arguments against arg spec '${entry}'${description ? ` - ${writtenText(description)}` : ''}`;
  const args = fromPlain({
    argument_spec: withoutProse(spec.get('options') ?? new Map()),
    provided_arguments: lineage.role?.parts.params[0]?.values ?? new Map(),
    validate_args_context: {
      type: 'role',
      name: lineage.role?.name,
      argument_spec_name: entry,
      path: lineage.role?.path,
    },
  });
  const tags = [...lineage.tags, 'always'];
  return [implicitTask({ name, action: 'validate_argument_spec', args, span: spec.span }, { ...lineage, tags })];
}

/** Descriptions, and defaults that are templates, only document the role: rendering them could fail. */
function withoutProse(options: Value): Value {
  if (!isDict(options)) return options;
  const clean = (option: Value): Value => {
    if (!isDict(option)) return option;
    const kept = [...option].filter(
      ([key, value]) => key !== 'description' && !(key === 'default' && hasTemplate(value)),
    );
    return new Map(kept.map(([key, value]) => [key, key === 'options' ? withoutProse(value) : value]));
  };
  return new Map(Array.from(options, ([name, option]) => [name, clean(option)]));
}

function hasTemplate(value: Value): boolean {
  return (
    value instanceof Deferred || ((isDict(value) || Array.isArray(value)) && [...value.values()].some(hasTemplate))
  );
}
