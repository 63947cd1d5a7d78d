import type { Span } from '../diagnostics/diagnostic.ts';
import type { Layer } from '../scopes/layer.ts';
import type { Dict, Value } from '../values/value.ts';
import { Block, type Step } from './block.ts';
import { Fields, type Located, writtenText } from './fields.ts';
import { FREE_FORM } from './invocation.ts';
import { type Lineage, NO_LINEAGE, within } from './lineage.ts';
import { exportsOf, type Role, type RoleLayers } from './role.ts';
import { type Handler, Task } from './task.ts';

export class Play {
  lineage: Lineage = NO_LINEAGE;
  /** `pre_tasks`, then the roles and `tasks`, then `post_tasks`. */
  sections: readonly (readonly Step[])[] = [];
  /** In the order they run. Roles that are included as the play runs add theirs. */
  handlers: Handler[] = [];
  /** Strongest first. */
  vars: readonly Layer[] = [];
  /** Those listed or imported, and those that `addRole` has included so far. */
  roles: Role[] = [];
  #publicRoles: Role[] = [];
  #exported: RoleLayers | undefined;
  #renderedName: string | undefined;

  constructor(
    readonly fields: Fields,
    /** The folder of the playbook that it is written in. */
    readonly folder: string,
  ) {}

  get hosts(): Located<Value> {
    return this.fields.located('hosts');
  }

  /** A play without a name is known by its hosts. */
  get name(): Value {
    return (
      this.#renderedName ||
      this.fields.get('name') ||
      this.fields
        .oneOrMore('hosts')
        .map(({ value }) => writtenText(value))
        .join(',')
    );
  }

  get roleVariables(): RoleLayers {
    this.#exported ??= exportsOf(this.#publicRoles);
    return this.#exported;
  }

  /** The whole play sees a public role's variables. */
  addRole(role: Role, { isPublic }: { isPublic: boolean }): void {
    this.roles.push(role);
    if (!isPublic) return;
    this.#publicRoles.push(role);
    this.#exported = undefined;
  }

  /** A copy for one batch of hosts, so that what its includes add is not there for the next. */
  forBatch(renderedName: string): Play {
    const copy = Object.assign(new Play(this.fields, this.folder), this, { handlers: [...this.handlers] });
    copy.#renderedName = renderedName;
    copy.roles = [...this.roles];
    copy.#publicRoles = [...this.#publicRoles];
    return copy;
  }

  /** The play as one block, with handlers flushed after each part. With `forceHandlers`, also after a failure. */
  compile({ forceHandlers }: { forceHandlers: boolean }): Block {
    const flush = { action: 'meta', args: new Map([[FREE_FORM, 'flush_handlers']]), span: this.fields.span };
    const parts = this.sections.map((steps, index) => {
      const last = implicitTask(flush, within({ ...NO_LINEAGE, id: this.lineage.id }, index));
      return forceHandlers ? new Block(steps, { always: [last] }) : new Block([...steps, last]);
    });
    return new Block(parts);
  }

  /** It runs whatever tags are chosen, unless the play has tags of its own. */
  gatherTask(action: string): Task {
    const given = ['gather_subset', 'gather_timeout', 'fact_path'].filter((key) => this.fields.get(key) !== undefined);
    const args: Dict = new Map(given.map((key) => [key, this.fields.located(key).value]));
    const { tags, keywords } = this.lineage;
    const lineage = {
      ...this.lineage,
      tags: tags.length > 0 ? tags : ['always'],
      keywords: { ...keywords, run_once: undefined },
    };
    return implicitTask({ name: 'Gathering Facts', action, args, span: this.fields.span }, lineage);
  }
}

interface ImplicitTask {
  readonly name?: string;
  readonly action: string;
  readonly args: Dict;
  readonly span: Span | undefined;
}

export function implicitTask({ name, action, args, span }: ImplicitTask, outer: Lineage): Task {
  const lineage = within(outer, action);
  const fields = new Fields(new Map(name ? [['name', name]] : []), span);
  return new Task({ fields, invocation: { action, args, spread: [], span }, lineage, isFlush: action === 'meta' });
}
