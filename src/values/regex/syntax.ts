import { FettleError } from '../../diagnostics/diagnostic.ts';

export interface RegexFlags {
  readonly ignoreCase?: boolean;
  readonly multiline?: boolean;
  readonly dotAll?: boolean;
  readonly verbose?: boolean;
  readonly ascii?: boolean;
}

/** The letter of `\d`, `\s` or `\w`, or of their capital opposites. */
export type Category = 'd' | 'D' | 's' | 'S' | 'w' | 'W';
export type Range = readonly [from: number, to: number];

/** A parsed pattern. Each node already reflects the flags that were in force where it was written. */
export type Node =
  | { kind: 'sequence'; items: Node[] }
  | { kind: 'choice'; options: Node[] }
  | { kind: 'set'; negated: boolean; members: (Range | Category)[]; flags: RegexFlags }
  | { kind: 'anchor'; at: 'start' | 'end' | 'lineStart' | 'lineEnd' | 'lastLineEnd' }
  | { kind: 'boundary'; negated: boolean; flags: RegexFlags }
  | { kind: 'capture'; index: number; body: Node }
  | { kind: 'look'; opening: string; body: Node }
  | { kind: 'atomic'; body: Node }
  | { kind: 'repeat'; min: number; max: number | undefined; lazy: boolean; body: Node }
  | { kind: 'reference'; index: number; flags: RegexFlags }
  | { kind: 'conditional'; index: number; options: [ifSet: Node, otherwise: Node] };

/** A node that looks at one character or one place. */
export type Leaf = Extract<Node, { kind: 'set' | 'anchor' | 'boundary' }>;

export function childrenOf(node: Node): readonly Node[] {
  return 'items' in node ? node.items : 'options' in node ? node.options : 'body' in node ? [node.body] : [];
}

/** How many characters a node can match. */
export function widthOf(node: Node): { least: number; most: number } {
  if (node.kind === 'set') return { least: 1, most: 1 };
  if (node.kind === 'reference') return { least: 0, most: Number.POSITIVE_INFINITY };
  const widths = node.kind === 'look' ? [] : childrenOf(node).map(widthOf);
  if ('options' in node) {
    return widths.reduce((a, b) => ({ least: Math.min(a.least, b.least), most: Math.max(a.most, b.most) }));
  }
  const { least, most } = widths.reduce((a, b) => ({ least: a.least + b.least, most: a.most + b.most }), {
    least: 0,
    most: 0,
  });
  if (node.kind !== 'repeat') return { least, most };
  return { least: least * node.min, most: node.max === 0 ? 0 : most && most * (node.max ?? Number.POSITIVE_INFINITY) };
}

/** `search` looks onwards; the others match just where they start, to the end of the text or at least a character. */
export type Mode = 'search' | 'match' | 'full' | 'advance';

/** What the whole pattern matched, and then each group. */
export interface Found extends ArrayLike<string | undefined> {
  readonly 0: string;
  readonly index: number;
}

export interface Matcher {
  /** For each of Python's groups, its place in what `find` gives. */
  readonly slots: readonly number[];
  /** `exec` runs the RegExp. */
  find(text: string, from: number, exec: Exec): Found | null;
}

export type Exec = (regExp: RegExp, text: string) => Found | null;

export interface ParsedPattern {
  readonly root: Node;
  readonly groupCount: number;
  readonly groupNames: ReadonlyMap<string, number>;
  /** Whether case is ignored nowhere, in some parts, or everywhere. */
  readonly ignoresCase: 'nowhere' | 'partly' | 'everywhere';
}

export function regexError(summary: string, hint?: string): FettleError {
  return new FettleError({ code: 'invalid-regex', summary, hint });
}
