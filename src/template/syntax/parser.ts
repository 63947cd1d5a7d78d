import { didYouMean } from '../../diagnostics/suggest.ts';
import { ExpressionParser } from './expression-parser.ts';
import { Lexer } from './lexer.ts';
import type { Assignment, Body, Expr, Statement, Token, Whole } from './nodes.ts';
import { FILE_SYNTAX, type Syntax, SyntaxProblem } from './options.ts';

/** The statements that nunjucks already reads as Jinja2 does. */
const INHERITED_TAGS = ['if', 'macro', 'import', 'extends'];
const OWN_TAGS = ['for', 'set', 'with', 'filter', 'call', 'block', 'include', 'from', 'print', 'autoescape', 'raw'];

class TemplateParser extends ExpressionParser {
  /** The tags whose bodies are being read, outermost first. */
  readonly #open: Token[] = [];
  readonly #finishedLoops = new Set<Token | undefined>();

  protected override parseStatement(): Statement | null {
    const tag = this.peek();
    if (tag.type !== 'symbol') this.unexpected("a tag's name");
    if (this.breakOnBlocks?.includes(tag.value)) return null;
    this.#open.push(tag);
    const statement = INHERITED_TAGS.includes(tag.value) ? super.parseStatement() : this.#parseOwn(tag);
    this.#open.pop();
    return statement;
  }

  #parseOwn(tag: Token): Statement {
    const { colno, value } = this.expect('symbol');
    switch (value) {
      case 'for':
        return this.#parseFor(colno);
      case 'set':
        return this.#parseSet(colno);
      case 'with':
        return this.#parseWith(colno);
      case 'filter':
        this.pushToken({ ...tag, type: 'pipe' });
        return { typename: 'Output', colno, children: [this.#parseCapture('filter')] };
      case 'call':
        return this.#parseCallBlock(colno);
      case 'block':
        return this.#parseBlock(colno);
      case 'include':
        return this.#parseInclude(colno);
      case 'from':
        return this.#parseFrom(colno);
      case 'print':
        return this.#ended({ typename: 'Output', colno, children: this.#parseUntilEnd(() => this.#parseValue()) });
      case 'do':
        return this.#ended({ typename: 'Do', colno, value: this.parseExpression() });
      case 'break':
      case 'continue':
        if (!this.#isInLoop()) this.fail(`'${value}' is not inside a loop`, 0, colno);
        return this.#ended({ typename: 'LoopControl', colno, name: value });
      case 'autoescape':
        // Ansible reads the tag, but never escapes.
        this.parseExpression();
        return { typename: 'With', colno, assignments: [], body: this.#parseBody('autoescape') };
      default:
        throw this.#unknownTag(tag);
    }
  }

  /** A loop's `else` is not inside it, and a macro or a block is not inside a loop around it. */
  #isInLoop(): boolean {
    const enclosing = this.#open.filter((tag) => !this.#finishedLoops.has(tag));
    return enclosing.findLast(({ value }) => ['for', 'macro', 'call', 'block'].includes(value))?.value === 'for';
  }

  #unknownTag({ value, colno }: Token): SyntaxProblem {
    const awaited = this.breakOnBlocks ?? [];
    const closer = awaited.find((name) => name.startsWith('end'));
    const stray = value.startsWith('end') || value === 'else' || value === 'elif';
    const guess = stray ? undefined : didYouMean(value, [...INHERITED_TAGS, ...OWN_TAGS, ...awaited]);
    const hint = guess ?? (closer && `the innermost open block needs '${closer}'`);
    return new SyntaxProblem(`${stray ? 'unexpected' : 'unknown'} tag '${value}'`, colno, hint);
  }

  protected override parseUntilBlocks(...tags: string[]): Body {
    const body = super.parseUntilBlocks(...tags.filter((name) => name !== 'elseif'));
    const tag = this.#open.at(-1);
    if (tag && !this.peekToken()) this.fail(`this '${tag.value}' has no 'end${tag.value}'`, 0, tag.colno);
    return body;
  }

  /** Without a name, the tag's own name is still to be read. Jinja2 allows Python's colon before a body. */
  protected override advanceAfterBlockEnd(name?: string): void {
    if (name === undefined) this.expect('symbol');
    this.skip('colon');
    this.expect('block-end');
  }

  #ended(statement: Statement): Statement {
    this.expect('block-end');
    return statement;
  }

  #parseBody(name: string): Body {
    this.advanceAfterBlockEnd(name);
    const body = this.parseUntilBlocks(`end${name}`);
    this.advanceAfterBlockEnd();
    return body;
  }

  #parseUntilEnd<Item>(parseItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.at('block-end')) {
      if (items.length > 0) this.expect('comma');
      items.push(parseItem());
    }
    return items;
  }

  #parseValue(): Whole {
    return this.whole(() => this.parseInlineIf());
  }

  #parseFor(colno: number): Statement {
    const target = this.parseTuple(() => this.parsePrimary(true), 'in');
    if (!this.skipSymbol('in')) this.unexpected("'in'");
    const items = this.whole(() => this.parseTuple(() => this.parseOr(), 'recursive'));
    const test = this.skipSymbol('if') ? this.#parseValue() : undefined;
    const recursive = this.skipSymbol('recursive');
    this.advanceAfterBlockEnd('for');
    const body = this.parseUntilBlocks('endfor', 'else');
    this.#finishedLoops.add(this.#open.at(-1));
    const else_ = this.skipSymbol('else') ? this.#parseBody('for') : undefined;
    if (!else_) this.advanceAfterBlockEnd();
    return { typename: 'For', colno, target, items, test, recursive, body, else_ };
  }

  #parseSet(colno: number): Statement {
    const target = this.parseTuple(() => {
      const name = this.parsePrimary(true);
      if (!this.skipOperator('.')) return name;
      return { typename: 'Attribute', colno: name.colno, target: name, name: this.expect('symbol').value };
    });
    if (this.skipOperator('=')) return this.#ended({ typename: 'Set', colno, target, value: this.parseExpression() });
    if (!this.at('pipe') && !this.at('block-end') && !this.at('colon')) this.unexpected("'='");
    return { typename: 'Set', colno, target, value: this.#parseCapture('set') };
  }

  /** A chain of filters, and then the body that is their input. */
  #parseCapture(tag: string): Whole {
    const children: Statement[] = [];
    const chain = this.whole(() => this.parseFilterChain({ typename: 'Capture', colno: 0, body: { children } }));
    for (const statement of this.#parseBody(tag).children) children.push(statement);
    return chain;
  }

  #parseWith(colno: number): Statement {
    const assignments = this.#parseUntilEnd((): Assignment => {
      const target = this.parseTuple(() => this.parsePrimary(true));
      return this.skipOperator('=') ? { target, value: this.#parseValue() } : this.unexpected("'='");
    });
    return { typename: 'With', colno, assignments, body: this.#parseBody('with') };
  }

  #parseCallBlock(colno: number): Statement {
    const args = this.at('left-paren') ? this.parseSignature() : { children: [] };
    const whole = this.#parseValue();
    const call = whole.value.typename === 'FunCall' ? whole.value : this.fail('expected a call', 0, whole.colno);
    const caller: Expr = { typename: 'Caller', colno, args, body: this.#parseBody('call') };
    const children = [...call.args.children, { typename: 'Keyword', colno, name: 'caller', value: caller } as const];
    return { typename: 'Output', colno, children: [{ ...whole, value: { ...call, args: { children } } }] };
  }

  #parseBlock(colno: number): Statement {
    const name = this.expect('symbol').value;
    const [scoped, required] = [this.skipSymbol('scoped'), this.skipSymbol('required')];
    this.advanceAfterBlockEnd('block');
    const body = this.parseUntilBlocks('endblock');
    this.expect('symbol');
    this.skipSymbol(name);
    return this.#ended({ typename: 'Block', colno, name, scoped, required, body });
  }

  #parseInclude(colno: number): Statement {
    const template = this.#parseValue();
    const ignoreMissing = this.skipSymbol('ignore') && (this.skipSymbol('missing') || this.unexpected("'missing'"));
    const withContext = this.parseWithContext() ?? true;
    return this.#ended({ typename: 'Include', colno, template, ignoreMissing, withContext });
  }

  #parseFrom(colno: number): Statement {
    const template = this.#parseValue();
    if (!this.skipSymbol('import')) this.unexpected("'import'");
    const names = [];
    do {
      if (names.length > 0 && (this.at('symbol', 'with') || this.at('symbol', 'without'))) break;
      if (this.peek().value.startsWith('_')) this.fail('a name that starts with an underscore cannot be imported');
      const name = this.expect('symbol').value;
      names.push({ name, alias: this.skipSymbol('as') ? this.expect('symbol').value : name });
    } while (this.skip('comma'));
    return this.#ended({
      typename: 'FromImport',
      colno,
      template,
      names,
      withContext: this.parseWithContext() ?? false,
    });
  }
}

export function parseTemplate(source: string, syntax: Syntax, start = 0): Body {
  return new TemplateParser(new Lexer(source, syntax, start)).parseAsRoot();
}

export function parseExpression(source: string): Whole {
  return new ExpressionParser(new Lexer(source, FILE_SYNTAX, 'expression')).parseAlone();
}
