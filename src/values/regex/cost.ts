// The most steps that a backtracking matcher can take. It may be far too high, and is never too low.
import type { Node } from './syntax.ts';

/** V8 takes some tens of milliseconds for this many. */
const HARMLESS_STEPS = 2e7;

interface Cost {
  /** To try every way. */
  readonly steps: number;
  /** How many times it can succeed from one place, so that what follows is tried. */
  readonly ways: number;
}

/** Tells whether a search of so many characters is sure to be quick. */
export function harmlessness(root: Node): (length: number) => boolean {
  let [harmless, harmful] = [-1, Number.POSITIVE_INFINITY];
  return (length) => {
    if (length <= harmless || length >= harmful) return length <= harmless;
    const rounded = 2 ** Math.ceil(Math.log2(length + 1));
    const starts = isAnchored(root) ? 1 : rounded;
    if (starts * costOf(root, rounded).steps + rounded <= HARMLESS_STEPS) harmless = rounded;
    else harmful = Math.floor(rounded / 2);
    return length <= harmless;
  };
}

/** The longest plain text that every match holds. A text without it needs no search. */
export function requiredText(root: Node): string {
  let [longest, run] = ['', ''];
  for (const item of root.kind === 'sequence' ? root.items : []) {
    const character = onlyCharacterOf(item);
    run = character === undefined ? '' : run + character;
    if (run.length > longest.length) longest = run;
  }
  return longest;
}

function onlyCharacterOf(node: Node): string | undefined {
  if (node.kind !== 'set' || node.negated || node.flags.ignoreCase || node.members.length !== 1) return undefined;
  const [member] = node.members;
  return typeof member === 'object' && member[0] === member[1] ? String.fromCodePoint(member[0]) : undefined;
}

function isAnchored(node: Node | undefined): boolean {
  return node?.kind === 'sequence' ? isAnchored(node.items[0]) : node?.kind === 'anchor' && node.at === 'start';
}

function costOf(node: Node, length: number): Cost {
  switch (node.kind) {
    case 'set':
    case 'anchor':
    case 'boundary':
      return { steps: 1, ways: 1 };
    case 'reference':
      return { steps: length, ways: 1 };
    case 'capture':
      return costOf(node.body, length);
    case 'atomic':
      return { steps: costOf(node.body, length).steps, ways: 1 };
    case 'look':
      // V8 reads a lookbehind from its end, which puts the ways of its last part before all the rest.
      return { steps: costOf(node.body, length).steps ** (node.opening.includes('<') ? 2 : 1), ways: 1 };
    case 'sequence':
      return node.items
        .map((item) => costOf(item, length))
        .reduce((a, b) => ({ steps: a.steps + a.ways * b.steps, ways: a.ways * b.ways }), { steps: 1, ways: 1 });
    case 'choice':
    case 'conditional':
      return node.options
        .map((option) => costOf(option, length))
        .reduce((a, b) => ({ steps: a.steps + b.steps, ways: a.ways + b.ways }));
    case 'repeat': {
      const body = costOf(node.body, length);
      const turns = Math.min(node.max ?? Number.POSITIVE_INFINITY, length + node.min + 1);
      if (turns === 1) return { steps: body.steps, ways: body.ways + 1 };
      if (body.ways > 1) return { steps: 2 * body.ways ** turns * body.steps, ways: 2 * body.ways ** turns };
      return { steps: 1 + turns * body.steps, ways: turns - node.min + 1 };
    }
  }
}
