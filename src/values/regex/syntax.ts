import { FettleError } from '../diagnostic.ts';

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
  | { kind: 'reference'; index: number };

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
