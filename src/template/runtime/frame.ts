import type { Value } from '../../values/value.ts';
import type { Syntax } from '../syntax/options.ts';
import type { Origin } from './errors.ts';
import type { Evaluator } from './evaluator.ts';
import type { Output } from './output.ts';

export type Evaluate = (frame: Frame) => Value;
export type Execute = (frame: Frame, output: Output) => void;

/** What one template shares with those that it includes, imports or extends. */
export interface Render {
  readonly engine: Evaluator;
  readonly syntax: Syntax;
  readonly searchPath?: readonly string[];
  /** Where it writes, if its caller chose that. */
  readonly output?: Output;
  /** The private copies of variables, in a render that may change lists and dicts. */
  readonly copies?: Map<string, Value>;
}

export interface BlockDefinition {
  readonly layout: Layout;
  readonly execute: Execute;
}

/** One template file's part in a render. */
export interface Run {
  readonly render: Render;
  readonly origin: Origin;
  /** Where names that the template does not set come from: another template, the host's variables, or neither. */
  readonly outer: Frame | 'variables' | 'nothing';
  /** Each block's definitions, the most derived first. */
  blocks?: Map<string, (BlockDefinition & { origin: Origin })[]>;
  /** Set by `extends`: renders the parent once this template has run. */
  parent?: Execute;
}

/** The names of one Jinja scope. Each has a slot in that scope's frames, so that reading one needs no search. */
export class Layout {
  readonly slots = new Map<string, number>();
  /** The names that something reads. */
  readonly read = new Set<string>();

  constructor(readonly parent?: Layout) {}

  declare(name: string): number {
    const slot = this.slots.get(name) ?? this.slots.size;
    this.slots.set(name, slot);
    return slot;
  }
}

export class Frame {
  readonly values: (Value | undefined)[];
  readonly root: Frame;
  readonly parent: Frame;

  constructor(
    readonly run: Run,
    readonly layout: Layout,
    parent?: Frame,
  ) {
    this.values = new Array(layout.slots.size);
    this.parent = parent ?? this;
    this.root = parent?.root ?? this;
  }

  child(layout: Layout): Frame {
    return new Frame(this.run, layout, this);
  }

  /** What this template has set, or has already read, under a name. */
  find(name: string): Value | undefined {
    const value = this.values[this.layout.slots.get(name) ?? -1];
    return value !== undefined || this.root === this ? value : this.parent.find(name);
  }

  names(): string[] {
    const own = [...this.layout.slots].filter(([, slot]) => this.values[slot] !== undefined).map(([name]) => name);
    return this.root === this ? own : [...own, ...this.parent.names()];
  }
}
