import { getOrAdd } from '../../helpers/memoize.ts';
import { Block } from '../../playbook/block.ts';
import type { Handler } from '../../playbook/task.ts';
import type { Templar } from '../../template/model/contracts.ts';
import { str } from '../../values/repr.ts';
import type { Value } from '../../values/value.ts';
import { tryRendering } from '../task/lenient.ts';

/** Finds a play's handlers by name and by topic. */
export class HandlerIndex {
  /** All of them in order, as a host walks through them at a flush. */
  readonly block: Block;
  readonly #byName = new Map<string, Handler>();
  readonly #byTopic = new Map<string, Map<string | Handler, Handler>>();
  #indexed = 0;

  constructor(
    private readonly handlers: readonly Handler[],
    /** Names are rendered without any host's variables. */
    private readonly templarFor: (handler: Handler) => Templar,
  ) {
    this.block = new Block(handlers);
  }

  /** Takes in the handlers that have been added since the last call. */
  async update(): Promise<void> {
    for (let handler = this.handlers[this.#indexed]; handler; handler = this.handlers[this.#indexed]) {
      const at = this.#indexed;
      const name = await this.#text(handler, handler.name);
      // Hosts under the free strategy may update at the same time.
      if (at !== this.#indexed) continue;
      this.#indexed++;
      for (const spelling of name === undefined ? [] : spellings(handler, name)) claim(this.#byName, spelling, handler);
      for (const topic of handler.listen.flatMap((topic) => spellings(handler, topic))) {
        const listeners = getOrAdd(this.#byTopic, topic, () => new Map());
        claim(listeners, name ?? handler, handler);
      }
    }
  }

  find(notification: string): Handler[] {
    const named = this.#byName.get(notification);
    return [...(named ? [named] : []), ...(this.#byTopic.get(notification)?.values() ?? [])];
  }

  /** Everything that can be notified. */
  names(): string[] {
    return [...this.#byName.keys(), ...this.#byTopic.keys()];
  }

  /** Undefined when it needs a variable that only a host has. */
  async #text(handler: Handler, value: Value | undefined): Promise<string | undefined> {
    if (value === undefined || typeof value === 'string') return value;
    return tryRendering(this.templarFor(handler), (templar) => str(templar.render(value) ?? ''));
  }
}

/** Of handlers with one name, Ansible takes the first in the last row that has one. */
function claim<Name>(named: Map<Name, Handler>, name: Name, handler: Handler): void {
  if (named.get(name)?.row !== handler.row) named.set(name, handler);
}

function spellings({ lineage: { role } }: Handler, name: string): string[] {
  return role ? [name, `${role.name} : ${name}`, `${role.parts.shortName} : ${name}`] : [name];
}
