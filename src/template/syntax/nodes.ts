// The syntax tree. It has the shape of nunjucks' nodes, because the rules that fettle inherits build some of them.
import type { Operator } from '../../values/math/arithmetic.ts';
import type { Value } from '../../values/value.ts';

/** The lexer reports everything on line 0, so a column is an offset into the source. */
export interface Position {
  readonly colno: number;
}

export interface Token extends Position {
  readonly type: string;
  readonly value: string;
  readonly lineno: number;
}

type Node<Name extends string, Fields = unknown> = Position & { readonly typename: Name } & Readonly<Fields>;

export interface Children<Child> {
  readonly children: readonly Child[];
}

export type Name = Node<'Symbol', { value: string }>;
export type Attribute = Node<'Attribute', { target: Expr; name: string }>;
export type Call = Node<'FunCall', { name: Expr; args: Children<Argument> }>;
/** The first argument of a filter or test is its input. */
export type Application = Node<'Filter' | 'Test', { name: Name; args: { children: readonly [Expr, ...Argument[]] } }>;
export type Slice = Node<'Slice', { target: Expr; start?: Expr; stop?: Expr; step?: Expr }>;
export type Comparator = '==' | '!=' | '<' | '>' | '<=' | '>=' | 'in' | 'not in';
export type Comparison = Node<'Compare', { first: Expr; rest: readonly { operator: Comparator; operand: Expr }[] }>;
/** A whole expression: what an error points at when nothing smaller is to blame. */
export type Whole = Node<'Whole', { value: Expr; end: number }>;
export type Callable = { args: Children<Argument>; body: Body };

export type Expr =
  | Name
  | Attribute
  | Call
  | Application
  | Slice
  | Comparison
  | Whole
  | Node<'Literal', { value: Value }>
  | Node<'TemplateData', { value: string }>
  | Node<'Array' | 'Tuple', Children<Expr>>
  | Node<'Dict', Children<{ key: Expr; value: Expr }>>
  | Node<'Item', { target: Expr; key: Expr }>
  | Node<'InlineIf', { cond: Expr; body: Expr; else_?: Expr }>
  | Node<'And' | 'Or' | 'Pow', { left: Expr; right: Expr }>
  | Node<'Binary', { operator: Operator | '~'; left: Expr; right: Expr }>
  | Node<'Not' | 'Neg' | 'Pos', { target: Expr }>
  | Node<'Capture', { body: Body }>
  | Node<'Caller', Callable>;

export type Argument =
  | Expr
  | Node<'Keyword', { name: string; value: Expr }>
  | Node<'Spread', { value: Expr }>
  | Node<'SpreadKeywords', { value: Expr }>;

export type If = Node<'If', { cond: Expr; body: Body; else_: Body | If | null }>;
export type For = Node<
  'For',
  { target: Expr; items: Whole; test?: Expr; recursive: boolean; body: Body; else_?: Body }
>;
export type LoopControl = Node<'LoopControl', { name: 'break' | 'continue' }>;
export type Assignment = { readonly target: Expr; readonly value: Whole };
export type Block = Node<'Block', { name: string; scoped: boolean; required: boolean; body: Body }>;
export type Include = Node<'Include', { template: Whole; ignoreMissing: boolean; withContext: boolean }>;
export type Import = Node<'Import', { template: Whole; target: Expr; withContext: boolean | null }>;
export type FromImport = Node<
  'FromImport',
  { template: Whole; names: readonly { name: string; alias: string }[]; withContext: boolean }
>;
export type Extends = Node<'Extends', { template: Whole }>;

export type Statement =
  | If
  | For
  | Block
  | Include
  | Import
  | FromImport
  | Extends
  | Node<'Output', Children<Expr>>
  | Node<'Do', { value: Whole }>
  | LoopControl
  | Node<'Set', Assignment>
  | Node<'With', { assignments: readonly Assignment[]; body: Body }>
  | Node<'Macro', Callable & { name: Expr }>;

export type Body = Children<Statement>;
