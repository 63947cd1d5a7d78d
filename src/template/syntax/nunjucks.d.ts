// The part of nunjucks' parser that fettle builds on. nunjucks ships no types for it.
declare module 'nunjucks/src/parser.js' {
  type Token = import('./nodes.ts').Token;
  type Expr = import('./nodes.ts').Expr;
  type Body = import('./nodes.ts').Body;

  class Parser {
    constructor(tokens: { nextToken(): Token | null; readonly tags: Readonly<Record<string, string>> });
    /** The tags that would end the body being parsed. */
    protected breakOnBlocks: readonly string[] | null;

    protected peekToken(): Token | null;
    protected pushToken(token: Token): void;
    protected skip(type: string): boolean;
    protected skipValue(type: string, value: string): boolean;
    protected skipSymbol(name: string): boolean;
    protected expect(type: string): Token;
    protected fail(message: string, lineno?: number, colno?: number): never;
    protected advanceAfterBlockEnd(name?: string): void;
    protected advanceAfterVariableEnd(): void;
    protected parseExpression(): Expr;
    protected parseInlineIf(): Expr;
    protected parseOr(): Expr;
    protected parseIn(): Expr;
    protected parsePow(): Expr;
    protected parseFilter(input: Expr): Expr;
    protected parseFilterName(): import('./nodes.ts').Name;
    protected parseFilterArgs(): readonly import('./nodes.ts').Argument[];
    protected parsePrimary(noPostfix?: boolean): Expr;
    protected parsePostfix(target: Expr): Expr;
    protected parseSignature(): import('./nodes.ts').Children<import('./nodes.ts').Argument>;
    protected parseWithContext(): boolean | null;
    protected parseStatement(): import('./nodes.ts').Statement | null;
    protected parseUntilBlocks(...tags: string[]): Body;
    parseAsRoot(): Body;
  }

  const exported: { Parser: typeof Parser };
  export default exported;
}
