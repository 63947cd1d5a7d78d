import {
  bytesToText,
  type Dict,
  defineInventory,
  type Group,
  type Inventory,
  parsePythonLiteral,
  type SourceFile,
  type Span,
  setPositions,
  shellSplit,
  sourceLines,
  type Value,
} from 'fettle/plugin';
import { addHosts } from './shared/add-hosts.ts';
import { at, isHostList, malformed } from './shared/source.ts';
import { withTemplates } from './shared/trust.ts';

const HEADER = /^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$/;
const CHILD = /^([^:\]\s]+)\s*(?:#.*)?$/;
/** Tells most plain words and addresses from Python literals without parsing them. */
const MAY_BE_LITERAL = /^\s*(?!\d+\.\d+\.\d+[\d.]*$)(?:[-+.\d'"[({]|True|False|None|[a-z]{1,2}['"])/i;

export default defineInventory({
  doc: 'Reads hosts and groups from an INI file.',
  accepts: (source) => !isHostList(source) && !source.endsWith('.toml'),
  load(source, { controller, inventory }) {
    new IniReader(inventory).read(controller.files.readSource(source));
  },
});

type Line = { readonly text: string; readonly span: Span };

class IniReader {
  /** Groups that are used before, or without, a section that declares them. */
  readonly #undeclared = new Map<string, { span: Span; parents: Group[] }>();
  #group: Group;
  #section = 'hosts';

  constructor(private readonly inventory: Inventory) {
    this.#group = inventory.addGroup('ungrouped');
  }

  read(file: SourceFile): void {
    for (const line of sourceLines(file)) at(line.span, () => this.#readLine(line));
    for (const [name, { span }] of this.#undeclared) {
      throw malformed(`the group ${name} is not defined`, span, `add a [${name}] or [${name}:children] section`);
    }
  }

  #readLine(line: Line): void {
    const text = line.text.trim();
    if (text === '' || text.startsWith('#') || text.startsWith(';')) return;
    const [, name, section = 'hosts'] = HEADER.exec(text) ?? [];
    if (name !== undefined) this.#openSection(name, section, line.span);
    else if (text.startsWith('[') && text.endsWith(']')) throw malformed('a section header cannot hold spaces');
    else if (this.#section === 'hosts') this.#readHost(text, line);
    else if (this.#section === 'vars') this.#readGroupVariable(text, line);
    else this.#readChild(text, line.span);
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
    const waiting = this.#undeclared.get(name) ?? { span, parents: [] };
    this.#undeclared.set(name, waiting);
    return waiting.parents;
  }

  #readHost(text: string, line: Line): void {
    const [entry = '', ...pairs] = /["'\\#]/.test(text) ? shellSplit(text, { comments: true }) : text.split(/[ \t]+/);
    if (entry === '---' || /(?<!:):$/.test(entry)) {
      throw malformed(`"${entry}" is not a host`, line.span, 'a YAML inventory needs a name that ends in .yml');
    }
    addHosts(this.inventory, entry, this.#group, pairs.length > 0 ? variablesOf(pairs, line) : undefined);
  }

  #readGroupVariable(text: string, line: Line): void {
    this.inventory.setVariables(this.#group, variablesOf([text.replace(/\s*=\s*/, '=')], line));
  }
}

function variablesOf(pairs: readonly string[], { text, span }: Line): Dict {
  const variables: Dict = new Map();
  const spanOf = (key: Value): Span => {
    const offset = Math.max(text.lastIndexOf(` ${key}=`) + 1 || text.indexOf(String(key)), 0);
    return { ...span, start: span.start + offset, end: span.start + offset + String(key).length };
  };
  for (const pair of pairs) {
    const equals = pair.indexOf('=');
    if (equals < 0) throw malformed(`expected name=value, not "${pair}"`, span, 'quote a value that holds spaces');
    const key = pair.slice(0, equals);
    const value = parseValue(pair.slice(equals + 1));
    variables.set(key, typeof value === 'object' || pair.includes('{') ? withTemplates(value, spanOf(key)) : value);
  }
  setPositions(variables, { span, keySpan: spanOf, valueSpan: spanOf });
  return variables;
}

/** A value is a Python literal where it is one, and text otherwise. */
function parseValue(text: string): Value {
  const literal = MAY_BE_LITERAL.test(text) ? parsePythonLiteral(text) : undefined;
  return literal instanceof Uint8Array ? bytesToText(literal) : literal === undefined ? text : literal;
}
