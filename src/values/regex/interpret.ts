// Runs the patterns that a RegExp cannot: those that it would read otherwise, and those that are too much for V8.
import { Backtracker, DONE, type Step } from './backtracker.ts';
import { type Found, type Leaf, type Matcher, type Mode, type Node, type ParsedPattern, widthOf } from './syntax.ts';
import { translateLeaf } from './translate.ts';

type NodeOf<Kind> = Extract<Node, { kind: Kind }>;

/** A group's registers are its start and its end. Group 0 is the whole match. */
const startOf = (group: number) => 2 * group;
const endOf = (group: number) => 2 * group + 1;

const isPair = (text: string, at: number) => (text.codePointAt(at) ?? 0) > 0xffff;
const after = (text: string, at: number) => at + (isPair(text, at) ? 2 : 1);
const before = (text: string, at: number) => at - (isPair(text, at - 2) ? 2 : 1);

function groupText(run: Backtracker, group: number): string | undefined {
  const end = run.get(endOf(group));
  return end < 0 ? undefined : run.text.slice(run.get(startOf(group)), end);
}

const ENDINGS: Readonly<Record<Mode, Step>> = {
  search: DONE,
  match: DONE,
  full: (run) => (run.at === run.text.length ? DONE : undefined),
  advance: (run) => (run.at > run.get(startOf(0)) ? DONE : undefined),
};

export function interpret({ root, groupCount }: ParsedPattern, mode: Mode, asciiText: boolean): Matcher {
  const linker = new Linker(startOf(groupCount + 1), asciiText);
  const first = linker.link({ kind: 'capture', index: 0, body: root }, ENDINGS[mode]);
  const slots = Array.from({ length: groupCount + 1 }, (_, group) => group);

  function find(text: string, from: number): Found | null {
    const run = new Backtracker(text, linker.registerCount);
    for (let index = from; index <= (mode === 'search' ? text.length : from); index = after(text, index)) {
      if (!run.attempt(first, index)) continue;
      return Object.assign(
        slots.map((group) => groupText(run, group)),
        { 0: text.slice(index, run.at), index },
      );
    }
    return null;
  }
  return { slots, find };
}

/** Turns nodes into steps, each of which knows the one after it. */
class Linker {
  constructor(
    public registerCount: number,
    private readonly asciiText: boolean,
  ) {}

  link(node: Node, next: Step): Step {
    switch (node.kind) {
      case 'set':
      case 'anchor':
      case 'boundary': {
        const passes = this.#leaf(node);
        return (run) => (passes(run) ? next : undefined);
      }
      case 'sequence':
        return node.items.reduceRight((rest, item) => this.link(item, rest), next);
      case 'choice':
        return node.options
          .map((option) => this.link(option, next))
          .reduceRight((rest, option) => either(option, rest));
      case 'conditional': {
        const [ifSet, otherwise] = node.options.map((option) => this.link(option, next));
        return (run) => (run.get(endOf(node.index)) < 0 ? otherwise : ifSet);
      }
      case 'atomic': {
        const body = this.link(node.body, DONE);
        return (run) => (run.attempt(body, run.at) ? next : undefined);
      }
      case 'capture':
        return this.#capture(node, next);
      case 'look':
        return this.#look(node, next);
      case 'reference':
        return reference(node, next);
      case 'repeat':
        return node.body.kind === 'set' && !node.lazy
          ? this.#longestRun(node, node.body, next)
          : this.#repeat(node, next);
    }
  }

  #leaf(leaf: Leaf): (run: Backtracker) => boolean {
    const regExp = translateLeaf(leaf, this.asciiText);
    return (run) => {
      regExp.lastIndex = run.at;
      if (!regExp.test(run.text)) return false;
      run.at = regExp.lastIndex;
      return true;
    };
  }

  #capture({ index, body }: NodeOf<'capture'>, next: Step): Step {
    const inside = this.link(body, (run) => {
      run.set(endOf(index), run.at);
      return next;
    });
    return (run) => {
      run.set(startOf(index), run.at);
      return inside;
    };
  }

  #look({ opening, body }: NodeOf<'look'>, next: Step): Step {
    const origin = this.registerCount++;
    const isBehind = opening.includes('<');
    const reach = isBehind ? widthOf(body).most : 0;
    const inside = this.link(body, (run) => (!isBehind || run.at === run.get(origin) ? DONE : undefined));
    return (run) => {
      const { at, text } = run;
      run.set(origin, at);
      let holds = false;
      for (let [start, back] = [at, 0]; !holds && start >= 0 && back <= reach; start = before(text, start), back++) {
        holds = run.attempt(inside, start);
      }
      run.at = at;
      return holds === opening.endsWith('=') ? next : undefined;
    };
  }

  /** A greedy repeat of one character keeps a single choice open, however long it is. */
  #longestRun({ min, max = Number.POSITIVE_INFINITY }: NodeOf<'repeat'>, body: Leaf, next: Step): Step {
    const passes = this.#leaf(body);
    const shortest = this.registerCount++;
    const shorten: Step = (run) => {
      if (run.at > run.get(shortest)) run.offer(shorten, before(run.text, run.at));
      return next;
    };
    return (run) => {
      for (let count = 0; count < min; count++) if (!passes(run)) return undefined;
      run.set(shortest, run.at);
      for (let count = min; count < max && passes(run); ) count++;
      return shorten;
    };
  }

  /** As in Python, an optional turn may be empty, and is then the last. */
  #repeat({ min, max = Number.POSITIVE_INFINITY, lazy, body }: NodeOf<'repeat'>, next: Step): Step {
    const [turns, lastStart] = [this.registerCount++, this.registerCount++];
    const turn: Step = (run) => {
      if (run.get(turns) >= min) run.set(lastStart, run.at);
      run.set(turns, run.get(turns) + 1);
      return inside;
    };
    const choose = lazy ? either(next, turn) : either(turn, next);
    const decide: Step = (run) => {
      if (run.get(turns) < min) return turn;
      return run.get(turns) < max && run.at !== run.get(lastStart) ? choose : next;
    };
    const inside = this.link(body, decide);
    return (run) => {
      run.set(turns, 0);
      run.set(lastStart, -1);
      return decide;
    };
  }
}

function either(first: Step, second: Step): Step {
  return (run) => {
    run.offer(second);
    return first;
  };
}

function reference({ index, flags }: NodeOf<'reference'>, next: Step): Step {
  const fold = (text: string) => (flags.ignoreCase ? text.toLowerCase() : text);
  return (run) => {
    const wanted = groupText(run, index);
    if (wanted === undefined || fold(run.text.slice(run.at, run.at + wanted.length)) !== fold(wanted)) return undefined;
    run.at += wanted.length;
    return next;
  };
}
