import {
  type Group,
  getOrAdd,
  type Inventory,
  type Positions,
  parsePythonLiteral,
  pointingAt,
  type SourceFile,
  type Span,
  setPositions,
  shellSplit,
  sourceLines,
} from 'fettle/internal';
import { bytesToText, type Controller, type Dict, defineInventory, type Value } from 'fettle/plugin';
import { addHosts } from './shared/add-hosts.ts';
import { isHostList, isToml, malformed } from './shared/source.ts';
import { withTemplates } from './shared/trust.ts';

const HEADER = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;
const CHILD = /^([^:\]\s]+)\s*(?:#.*)?$/;
/** Tells most plain words and addresses from Python literals without parsing them. */
const MAY_BE_LITERAL = /^\s*(?!\d+\.\d+\.\d+[\d.]*$)(?:[-+.\d'"[({]|True|False|None|[a-z]{1,2}['"])/i;

export default defineInventory({
  doc: 'Reads hosts and groups from an INI file.',
  accepts: (source) => !isHostList(source) && !isToml(source),
  load(source, { controller, inventory }) {
    new IniReader(inventory, controller.secrets).read(controller.files.readSource(source));
  },
});

class IniReader {
  /** Groups that are used before, or without, a section that declares them. */
  readonly #undeclared = new Map<string, { span: Span; parents: Group[] }>();
  #group: Group;
  #section = 'hosts';

  constructor(
    private readonly inventory: Inventory,
    private readonly secrets: Controller['secrets'],
  ) {
    this.#group = inventory.addGroup('ungrouped');
  }

  read(file: SourceFile): void {
    for (const { text, span } of sourceLines(file)) pointingAt(span, () => this.#readLine(text.trim(), span));
    for (const [name, { span }] of this.#undeclared) {
      throw malformed(`the group ${name} is not defined`, span, `add a [${name}] or [${name}:children] section`);
    }
  }

  #readLine(text: string, span: Span): void {
    if (text === '' || text.startsWith('#') || text.startsWith(';')) return;
    const [, name, section = 'hosts'] = HEADER.exec(text) ?? [];
    if (name !== undefined) this.#openSection(name, section, span);
    else if (text.startsWith('[') && text.endsWith(']')) throw malformed('a section header cannot hold spaces');
    else if (this.#section === 'hosts') this.#readHost(text, span);
    else if (this.#section === 'vars') this.#readGroupVariable(text, span);
    else this.#readChild(text, span);
  }

  #openSection(name: string, section: string, span: Span): void {
    if (section !== 'hosts' && section !== 'children' && section !== 'vars') {
      throw malformed(`there is no kind of section named "${section}"`, span, 'use :children or :vars');
    }
    const groupsBefore = this.inventory.groups.size;
    this.#group = this.inventory.addGroup(name);
    this.#section = section;
    if (section !== 'vars') {
      // As in Ansible, a child that was named earlier joins its parents only now, which decides the order of hosts.
      for (const parent of this.#undeclared.get(name)?.parents ?? []) this.inventory.addChild(parent, this.#group);
      this.#undeclared.delete(name);
    } else if (this.inventory.groups.size > groupsBefore) {
      this.#awaitDeclaration(name, span);
    }
  }

  #readChild(text: string, span: Span): void {
    const name = CHILD.exec(text)?.[1];
    if (name === undefined) throw malformed('expected the name of one group');
    const child = this.inventory.findGroup(name);
    if (child) this.inventory.addChild(this.#group, child);
    else this.#awaitDeclaration(name, span).push(this.#group);
  }

  #awaitDeclaration(name: string, span: Span): Group[] {
    return getOrAdd(this.#undeclared, name, () => ({ span, parents: [] })).parents;
  }

  #readHost(text: string, span: Span): void {
    const [entry = '', ...pairs] = /["'\\#]/.test(text) ? shellSplit(text, { comments: true }) : text.split(/[ \t]+/);
    if (entry === '---' || /(?<!:):$/.test(entry)) {
      throw malformed(`"${entry}" is not a host`, span, 'a YAML inventory needs a name that ends in .yml');
    }
    addHosts(this.inventory, entry, this.#group, pairs.length > 0 ? this.#variables(pairs, span) : undefined);
  }

  #variables(pairs: readonly string[], span: Span): Dict {
    const variables = variablesOf(pairs, span);
    if (span.file.secret) this.secrets.addVariables(variables);
    this.secrets.addPasswordVariables(variables);
    return variables;
  }

  #readGroupVariable(text: string, span: Span): void {
    this.inventory.setVariables(this.#group, this.#variables([text.replace(/\s*=\s*/, '=')], span));
  }
}

function variablesOf(pairs: readonly string[], span: Span): Dict {
  const variables: Dict = new Map();
  const positions = new LinePositions(span);
  for (const pair of pairs) {
    const equals = pair.indexOf('=');
    if (equals < 0) throw malformed(`expected name=value, not "${pair}"`, span, 'quote a value that holds spaces');
    const key = pair.slice(0, equals);
    const value = parseValue(pair.slice(equals + 1));
    const isPlain = typeof value !== 'object' && !pair.includes('{');
    variables.set(key, isPlain ? value : withTemplates(value, positions.keySpan(key)));
  }
  setPositions(variables, positions);
  return variables;
}

/** Finds a variable in its line only when it is asked to. */
class LinePositions implements Positions {
  constructor(readonly span: Span) {}

  keySpan(key: Value): Span {
    const { file, start, end } = this.span;
    const [line, name] = [file.text.slice(start, end), String(key)];
    const at = start + Math.max(line.lastIndexOf(` ${name}=`) + 1 || line.indexOf(name), 0);
    return { file, start: at, end: at + name.length };
  }

  valueSpan(key: Value): Span {
    return this.keySpan(key);
  }
}

/** A value is a Python literal where it is one, and text otherwise. */
function parseValue(text: string): Value {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  const literal = MAY_BE_LITERAL.test(text) ? parsePythonLiteral(text) : undefined;
  return literal instanceof Uint8Array ? bytesToText(literal) : literal === undefined ? text : literal;
}
