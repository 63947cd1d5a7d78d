import nunjucks from 'nunjucks/src/parser.js';
import { Float, int, type Value } from '../../values/value.ts';
import { PUNCTUATION } from './code-tokens.ts';
import type { Argument, Children, Comparator, Expr, Token, Whole } from './nodes.ts';
import { SyntaxProblem } from './options.ts';

const CONSTANTS = new Map<string, Value>([
  ['true', true],
  ['True', true],
  ['false', false],
  ['False', false],
  ['none', null],
  ['None', null],
]);
const COMPARISONS = ['==', '!=', '<', '>', '<=', '>='] as const;
/** Loosest first. `**` binds tighter still. */
const OPERATOR_LEVELS = [['+', '-'], ['~'], ['*', '/', '//', '%']] as const;
const TUPLE_ENDS = ['variable-end', 'block-end', 'right-paren'];
const BARE_ARGUMENT_STARTS = ['symbol', 'string', 'int', 'float', 'left-bracket', 'left-curly'];

function describeType(type: string): string {
  if (type.endsWith('-end')) return `the end of the ${type === 'block-end' ? 'tag' : 'expression'}`;
  const [mark] = [...PUNCTUATION].find(([, name]) => name === type) ?? [];
  return mark ? `'${mark}'` : `a ${type === 'symbol' ? 'name' : type}`;
}

const describe = ({ type, value }: Token) => (value && type !== 'string' ? `'${value}'` : describeType(type));

/** nunjucks' expression grammar, with the rules replaced where Jinja2's differ. */
export class ExpressionParser extends nunjucks.Parser {
  parseAlone(): Whole {
    const expression = this.parseExpression();
    this.advanceAfterVariableEnd();
    return expression;
  }

  protected override fail(message: string, _line?: number, offset = this.peek().colno): never {
    throw new SyntaxProblem(message.replace(/^parse\w+: /, ''), offset);
  }

  protected unexpected(expected: string): never {
    const token = this.peek();
    const hint = token.type === 'left-curly' ? 'inside a tag, name a variable without {{ }}' : undefined;
    throw new SyntaxProblem(`expected ${expected}, got ${describe(token)}`, token.colno, hint);
  }

  /** Inside a tag there is always another token: the lexer fails on a tag that is not closed. */
  protected peek(): Token {
    return this.peekToken() ?? this.fail('unexpected end of the template', 0, 0);
  }

  protected at(type: string, value?: string): boolean {
    const token = this.peek();
    return token.type === type && (value === undefined || token.value === value);
  }

  protected skipOperator(operator: string): boolean {
    return this.skipValue('operator', operator);
  }

  protected override expect(type: string): Token {
    const token = this.peek();
    return this.skip(type) ? token : this.unexpected(describeType(type));
  }

  protected override advanceAfterVariableEnd(): void {
    this.expect('variable-end');
  }

  protected whole(parse: () => Expr): Whole {
    const { colno } = this.peek();
    const value = parse();
    return { typename: 'Whole', colno, value, end: this.peek().colno };
  }

  protected override parseExpression(): Whole {
    return this.whole(() => this.parseTuple(() => this.parseInlineIf()));
  }

  /** One item, or several with commas between them. The word `until` may follow a last comma. */
  protected parseTuple(parseItem: () => Expr, until = ''): Expr {
    const first = parseItem();
    if (!this.at('comma')) return first;
    const children = [first];
    while (this.skip('comma') && !TUPLE_ENDS.includes(this.peek().type) && !this.at('symbol', until)) {
      children.push(parseItem());
    }
    return { typename: 'Tuple', colno: first.colno, children };
  }

  protected parseList<Item>(closer: string, parseItem: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.skip(closer)) {
      items.push(parseItem());
      if (!this.skip('comma') && !this.at(closer)) this.unexpected(`',' or ${describeType(closer)}`);
    }
    return items;
  }

  protected override parseInlineIf(): Expr {
    let body = this.parseOr();
    while (this.skipSymbol('if')) {
      const cond = this.parseOr();
      const else_ = this.skipSymbol('else') ? this.parseInlineIf() : undefined;
      body = { typename: 'InlineIf', colno: body.colno, cond, body, else_ };
    }
    return body;
  }

  /** To Jinja2, `in` is one more comparison, and comparisons chain. */
  protected override parseIn(): Expr {
    const first = this.#parseOperators(0);
    const rest = [];
    for (let operator = this.#comparison(); operator; operator = this.#comparison()) {
      rest.push({ operator, operand: this.#parseOperators(0) });
    }
    return rest.length > 0 ? { typename: 'Compare', colno: first.colno, first, rest } : first;
  }

  #comparison(): Comparator | undefined {
    if (this.skipSymbol('in')) return 'in';
    if (this.skipSymbol('not')) return this.skipSymbol('in') ? 'not in' : this.unexpected("'in'");
    return this.#operator(COMPARISONS);
  }

  #operator<Choice extends string>(choices: readonly Choice[]): Choice | undefined {
    return choices.find((choice) => this.skipOperator(choice));
  }

  #parseOperators(level: number): Expr {
    const choices = OPERATOR_LEVELS[level];
    if (!choices) return this.parsePow();
    let left = this.#parseOperators(level + 1);
    for (let operator = this.#operator(choices); operator; operator = this.#operator(choices)) {
      left = { typename: 'Binary', colno: left.colno, operator, left, right: this.#parseOperators(level + 1) };
    }
    return left;
  }

  /** Tests and calls bind as tightly as filters do, and mix with them. */
  protected override parseFilter(input: Expr): Expr {
    const node = this.parseFilterChain(input);
    if (this.at('left-paren')) return this.parseFilter(this.#parseCall(node));
    return this.skipSymbol('is') ? this.parseFilter(this.#parseTest(node)) : node;
  }

  protected parseFilterChain(input: Expr): Expr {
    return super.parseFilter(input);
  }

  protected override parseFilterArgs(): readonly Argument[] {
    return this.at('left-paren') ? this.parseSignature().children : [];
  }

  #parseTest(input: Expr): Expr {
    const negated = this.skipSymbol('not');
    const name = this.parseFilterName();
    if (this.at('symbol', 'is')) this.fail("tests cannot be chained with 'is'");
    const endsHere = ['else', 'or', 'and'].some((word) => this.at('symbol', word));
    const bare = BARE_ARGUMENT_STARTS.includes(this.peek().type) && !endsHere;
    const children = [input, ...(bare ? [this.parsePrimary()] : this.parseFilterArgs())] as const;
    const test: Expr = { typename: 'Test', colno: name.colno, name, args: { children } };
    return negated ? { typename: 'Not', colno: name.colno, target: test } : test;
  }

  protected override parsePrimary(noPostfix = false): Expr {
    const atom = this.#parseAtom();
    return noPostfix ? atom : this.parsePostfix(atom);
  }

  #parseAtom(): Expr {
    const { value, colno } = this.peek();
    const literal = (constant: Value): Expr => ({ typename: 'Literal', colno, value: constant });
    if (this.skip('symbol')) {
      const constant = CONSTANTS.get(value);
      return constant === undefined ? { typename: 'Symbol', colno, value } : literal(constant);
    }
    if (this.at('string')) return literal(this.#parseStrings());
    if (this.skip('int')) return literal(int(BigInt(value.replaceAll('_', ''))));
    if (this.skip('float')) return literal(new Float(Number(value.replaceAll('_', ''))));
    if (this.skip('left-paren')) return this.#parseGroup(colno);
    if (this.skip('left-bracket')) {
      return { typename: 'Array', colno, children: this.parseList('right-bracket', () => this.parseInlineIf()) };
    }
    if (!this.skip('left-curly')) this.unexpected('an expression');
    return { typename: 'Dict', colno, children: this.parseList('right-curly', () => this.#parsePair()) };
  }

  #parseStrings(): string {
    let text = '';
    while (this.at('string')) text += this.expect('string').value;
    return text;
  }

  #parseGroup(colno: number): Expr {
    if (this.skip('right-paren')) return { typename: 'Tuple', colno, children: [] };
    const inner = this.parseTuple(() => this.parseInlineIf());
    this.expect('right-paren');
    return inner;
  }

  #parsePair(): { key: Expr; value: Expr } {
    const key = this.parseInlineIf();
    if (key.typename === 'Dict' || this.at('right-curly')) {
      throw new SyntaxProblem("expected ':' after a key", key.colno, 'inside a tag, name a variable without {{ }}');
    }
    this.expect('colon');
    return { key, value: this.parseInlineIf() };
  }

  protected override parsePostfix(target: Expr): Expr {
    if (this.at('left-paren')) return this.parsePostfix(this.#parseCall(target));
    if (this.skip('left-bracket')) return this.parsePostfix(this.#parseSubscript(target));
    if (!this.skipOperator('.')) return target;
    const { colno } = this.peek();
    if (this.at('int')) return this.parsePostfix({ typename: 'Item', colno, target, key: this.#parseAtom() });
    return this.parsePostfix({ typename: 'Attribute', colno, target, name: this.expect('symbol').value });
  }

  #parseSubscript(target: Expr): Expr {
    const { colno } = this.peek();
    const parseBound = () => (this.at('colon') || this.at('right-bracket') ? undefined : this.parseInlineIf());
    const start = parseBound();
    if (this.skip('colon')) {
      const [stop, step] = [parseBound(), this.skip('colon') ? parseBound() : undefined];
      this.expect('right-bracket');
      return { typename: 'Slice', colno, target, start, stop, step };
    }
    const children = start ? [start] : [];
    while (this.skip('comma')) children.push(this.parseInlineIf());
    this.expect('right-bracket');
    const key: Expr = start && children.length === 1 ? start : { typename: 'Tuple', colno, children };
    return { typename: 'Item', colno, target, key };
  }

  #parseCall(callee: Expr): Expr {
    return { typename: 'FunCall', colno: callee.colno, name: callee, args: this.parseSignature() };
  }

  protected override parseSignature(): Children<Argument> {
    this.expect('left-paren');
    const names = new Set<string>();
    const children = this.parseList('right-paren', (): Argument => {
      const { colno } = this.peek();
      if (this.skipOperator('*')) return { typename: 'Spread', colno, value: this.parseInlineIf() };
      if (this.skipOperator('**')) return { typename: 'SpreadKeywords', colno, value: this.parseInlineIf() };
      const value = this.parseInlineIf();
      if (value.typename !== 'Symbol' || !this.skipOperator('=')) {
        return names.size === 0 ? value : this.fail('a positional argument follows a keyword argument', 0, colno);
      }
      if (names.has(value.value)) this.fail(`the argument '${value.value}' is given twice`, 0, colno);
      names.add(value.value);
      return { typename: 'Keyword', colno, name: value.value, value: this.parseInlineIf() };
    });
    return { children };
  }
}
