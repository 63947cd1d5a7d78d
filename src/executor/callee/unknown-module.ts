import { ExitCode, FettleError, type Span } from '../../diagnostics/diagnostic.ts';
import { closest } from '../../diagnostics/suggest.ts';
import type { PluginRegistry } from '../../loader/registry.ts';
import { CORE_COLLECTIONS, splitQualified } from '../../playbook/collections.ts';
import { STATEMENTS } from '../../playbook/invocation.ts';
import type { Task } from '../../playbook/task.ts';

export const isConditional = ({ lineage }: Task): boolean => lineage.when.some((condition) => condition !== true);

export class UnknownModule extends FettleError {
  /** The module that the name is a slip for, if any. */
  readonly meant: string | undefined;

  constructor(plugins: PluginRegistry, name: string, span: Span | undefined) {
    const meant = nearMiss(plugins, name);
    const hint = meant ? `did you mean "${meant}"?` : whereToGet(name);
    super({ code: 'unknown-module', summary: `there is no module named "${name}"`, span, hint }, ExitCode.parseError);
    this.meant = meant;
  }

  /**
   * Roles name other systems' modules under `when`. And Ansible looks up a name given by `action` only when a host gets
   * there, by which time an included role may have brought it. A slip of the fingers has neither excuse.
   */
  isExcusedIn(task: Task): boolean {
    const { fields } = task;
    return this.meant === undefined && (isConditional(task) || fields.has('action') || fields.has('local_action'));
  }
}

function whereToGet(name: string): string {
  const collection = splitQualified(name)?.collection;
  return collection && !CORE_COLLECTIONS.includes(collection)
    ? `is ${collection} installed? fettle-galaxy collection install ${collection}`
    : 'check its spelling, or put it in library/';
}

/** The collection and the rest are compared apart, or every short name in a collection would be near every other. */
function nearMiss(plugins: PluginRegistry, name: string): string | undefined {
  const known = [...STATEMENTS, ...plugins.names('action'), ...plugins.names('module')];
  const qualified = splitQualified(name);
  if (!qualified) {
    // A name with one dot has lost a part, as in `builtin.copy`.
    const last = name.slice(name.indexOf('.') + 1);
    return known.includes(last) ? last : slipFor(name, known);
  }
  const { collection, rest } = qualified;
  const native = known.flatMap((each) => splitQualified(each) ?? []);
  const siblings = CORE_COLLECTIONS.includes(collection)
    ? known
    : [
        ...native.filter((each) => each.collection === collection).map((each) => each.rest),
        ...plugins.finder.inCollection('module', collection).map((file) => file.name),
      ];
  const sibling = slipFor(rest, siblings);
  if (sibling) return `${collection}.${sibling}`;
  const collections = [...CORE_COLLECTIONS, ...native.map((each) => each.collection)];
  const home = collections.includes(collection) ? undefined : slipFor(collection, collections);
  return home && `${home}.${rest}`;
}

/** Stricter than other suggestions, since it can end a run: `portage` is no slip for `package`. */
const slipFor = (word: string, known: readonly string[]) => closest(word, known, word.length > 5 ? 2 : 1);
