// Runs the patterns that a RegExp cannot: those that it would read otherwise, and those that are too much for V8.
// Unlike a RegExp, it can stop after any step and go on later.
import { Backtracker, DONE, type Step } from './backtracker.ts';
import { type Found, type Leaf, type Mode, type Node, type ParsedPattern, widthOf } from './syntax.ts';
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

/** A greedy repeat takes this many characters in one step. */
const STRIDE = 256;

/** Goes on for about so many steps. Undefined means that it needs more. */
export type Search = (steps: number) => Found | null | undefined;

export interface Interpreter {
  readonly slots: readonly number[];
  start(text: string, from: number): Search;
}

export function interpret({ root, groupCount }: ParsedPattern, mode: Mode, asciiText: boolean): Interpreter {
  const linker = new Linker(startOf(groupCount + 1), asciiText);
  const here = linker.link({ kind: 'capture', index: 0, body: root }, ENDINGS[mode]);
  const hereOrLater: Step = (run) => {
    if (run.at < run.text.length) run.offer(hereOrLater, after(run.text, run.at));
    return here;
  };
  const slots = Array.from({ length: groupCount + 1 }, (_, group) => group);

  function start(text: string, from: number): Search {
    const run = new Backtracker(text, linker.registerCount, mode === 'search' ? hereOrLater : here);
    run.at = from;
    return (steps) => {
      const matched = from <= text.length && run.proceed(steps);
      if (!matched) return matched === undefined ? undefined : null;
      const index = run.get(startOf(0));
      return Object.assign(
        slots.map((group) => groupText(run, group)),
        { 0: text.slice(index, run.at), index },
      );
    };
  }
  return { slots, start };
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
      case 'atomic':
        return this.#final((end) => this.link(node.body, end), next);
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

  /** Once the steps that `link` makes have reached their end, the choices among them are final. */
  #final(link: (end: Step) => Step, next: Step): Step {
    const choices = this.registerCount++;
    const inside = link((run) => {
      run.keepChoices(run.get(choices));
      return next;
    });
    return (run) => {
      run.set(choices, run.openChoices);
      return inside;
    };
  }

  #look({ opening, body }: NodeOf<'look'>, next: Step): Step {
    const origin = this.registerCount++;
    const link = (end: Step) => (opening.includes('<') ? this.#behind(body, origin, end) : this.link(body, end));
    const goOn: Step = (run) => {
      run.at = run.get(origin);
      return next;
    };
    // For a negative one, a match of the body takes away the choice to go on.
    const look = opening.endsWith('=') ? this.#final(link, goOn) : this.#final((end) => either(link(end), goOn), FAIL);
    return (run) => {
      run.set(origin, run.at);
      return look;
    };
  }

  /** Tries `body` from ever further back, until it ends at the place that `origin` holds. */
  #behind(body: Node, origin: number, next: Step): Step {
    // A character is one or two units of a string.
    const reach = 2 * widthOf(body).most;
    const inside = this.link(body, (run) => (run.at === run.get(origin) ? next : undefined));
    const hereOrEarlier: Step = (run) => {
      if (run.at > 0 && run.get(origin) - run.at < reach) run.offer(hereOrEarlier, before(run.text, run.at));
      return inside;
    };
    return hereOrEarlier;
  }

  /** A greedy repeat of one character keeps a single choice open, however long it is. */
  #longestRun({ min, max }: NodeOf<'repeat'>, body: Leaf, next: Step): Step {
    const passes = this.#leaf(body);
    const stride = max === undefined ? STRIDE : max - min;
    const shortest = this.registerCount++;
    const shorten: Step = (run) => {
      if (run.at > run.get(shortest)) run.offer(shorten, before(run.text, run.at));
      return next;
    };
    const extend: Step = (run) => {
      let count = 0;
      while (count < stride && passes(run)) count++;
      run.fuel -= count;
      return count === stride && max === undefined ? extend : shorten;
    };
    return (run) => {
      for (let count = 0; count < min; count++, run.fuel--) if (!passes(run)) return undefined;
      run.set(shortest, run.at);
      return extend;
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

const FAIL: Step = () => undefined;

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
    run.fuel -= wanted?.length ?? 0;
    if (wanted === undefined || fold(run.text.slice(run.at, run.at + wanted.length)) !== fold(wanted)) return undefined;
    run.at += wanted.length;
    return next;
  };
}
