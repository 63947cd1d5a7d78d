import {
  Deferred,
  Expression,
  type InventoryHost,
  positionsOf,
  type Span,
  safeGroupName,
  type Templar,
  typeName,
} from 'fettle/internal';
import {
  type ArgsOf,
  type Dict,
  defineInventory,
  defineOptions,
  FettleError,
  type InventoryContext,
  isDict,
  isList,
  isTruthy,
  str,
  type Value,
} from 'fettle/plugin';
import { configures, readPluginOptions } from './shared/plugin-file.ts';

const options = defineOptions({
  plugin: { type: 'str', required: true, doc: 'The name of this plugin.' },
  compose: { type: 'dict', doc: 'Variables to set, each from an expression.' },
  groups: { type: 'dict', doc: 'Groups, each with the condition for a host to join it.' },
  keyed_groups: {
    type: 'list',
    elements: 'dict',
    default: [],
    doc: 'Groups named after the value of an expression.',
    options: {
      key: { type: 'raw', required: true, doc: 'The expression. A list or dict gives a group for each entry.' },
      prefix: { type: 'str', default: '', doc: 'The start of each name.' },
      separator: { type: 'str', default: '_', doc: 'Put between the parts of a name.' },
      parent_group: { type: 'raw', doc: 'A group to put these groups in.' },
      default_value: { type: 'str', doc: 'Stands for an empty value.' },
      trailing_separator: { type: 'bool', doc: "When false, a dict's key with an empty value gets no separator." },
    },
    rules: { mutuallyExclusive: [['default_value', 'trailing_separator']] },
  },
  leading_separator: { type: 'bool', default: true, doc: 'A name with no prefix starts with the separator.' },
  strict: { type: 'bool', default: false, doc: 'An expression that fails is an error, rather than skipped.' },
  use_extra_vars: { type: 'bool', doc: 'Expressions see extra vars.' },
  use_vars_plugins: { type: 'bool', default: false, doc: 'Expressions see group_vars and host_vars.' },
});

type Rules = ArgsOf<typeof options>;
type KeyedGroup = Rules['keyed_groups'][number];

export default defineInventory({
  doc: 'Adds variables and groups to the hosts of earlier sources, from what is known about them.',
  options,
  accepts: configures('constructed'),
  async load(source, context) {
    const { inventory, controller } = context;
    const rules = readPluginOptions(source, options, controller);
    const variablesOf = await context.hostVariables({ fromFiles: rules.use_vars_plugins });
    const facts = await context.cachedFacts();
    const extra = (rules.use_extra_vars ?? controller.settings.inventoryUseExtraVars) ? context.extraVars : [];
    const builder = new Builder(rules, context);
    for (const host of inventory.hosts.values()) {
      const templar = () => context.templar(new Map([...variablesOf(host), ...(facts.get(host.name) ?? []), ...extra]));
      await builder.compose(host, templar());
      const composed = templar();
      await builder.joinGroups(host, composed);
      for (const keyed of rules.keyed_groups) await builder.joinKeyedGroups(host, composed, keyed);
    }
  },
});

class Builder {
  readonly #compose: [Value, Value][];
  readonly #groups: [Value, Value][];
  readonly #keys: Map<KeyedGroup, Value>;

  constructor(
    private readonly rules: Rules,
    private readonly context: InventoryContext,
  ) {
    this.#compose = expressionsOf(rules.compose);
    this.#groups = expressionsOf(rules.groups);
    this.#keys = new Map(rules.keyed_groups.map((keyed) => [keyed, asExpression(keyed.key)]));
  }

  /** As in Ansible, no expression sees what the others of the same file compose. */
  async compose(host: InventoryHost, templar: Templar): Promise<void> {
    const composed: Dict = new Map();
    for (const [name, expression] of this.#compose) {
      const value = await this.#evaluate(host, templar, () => templar.render(expression));
      if (value !== undefined) composed.set(name, value);
    }
    this.context.inventory.setVariables(host, composed);
  }

  async joinGroups(host: InventoryHost, templar: Templar): Promise<void> {
    const { inventory } = this.context;
    for (const [name, condition] of this.#groups) {
      const holds = await this.#evaluate(host, templar, () =>
        condition instanceof Expression ? templar.condition(condition) : condition,
      );
      if (holds === true) inventory.join(host, inventory.addGroup(safeGroupName(str(name))));
    }
  }

  async joinKeyedGroups(host: InventoryHost, templar: Templar, keyed: KeyedGroup): Promise<void> {
    const { inventory } = this.context;
    const key = await this.#evaluate(host, templar, () => templar.render(this.#keys.get(keyed) ?? null));
    const parent = await this.#evaluate(host, templar, () => templar.render(keyed.parent_group ?? ''));
    if (key === undefined || parent === undefined) return;
    const hasFallback = (key === '' || key === null) && keyed.default_value !== undefined;
    if (!isTruthy(key) && !hasFallback) {
      if (!this.rules.strict || isList(key) || isDict(key)) return;
      throw new FettleError({ code: 'empty-key', summary: `the key ${str(keyed.key)} is empty for ${host.name}` });
    }
    const start = keyed.prefix === '' && !this.rules.leading_separator ? '' : keyed.prefix + keyed.separator;
    for (const ending of nameEndings(key, keyed)) {
      const group = inventory.addGroup(safeGroupName(start + ending));
      inventory.join(host, group);
      if (isTruthy(parent)) inventory.addChild(inventory.addGroup(safeGroupName(str(parent))), group);
    }
  }

  /** Undefined when it fails, unless the rules are strict. */
  async #evaluate(host: InventoryHost, templar: Templar, work: () => Value | undefined): Promise<Value | undefined> {
    try {
      return await templar.settle(work);
    } catch (error) {
      if (!(error instanceof FettleError)) throw error;
      if (!this.rules.strict) return undefined;
      throw new FettleError({ ...error.diagnostic, summary: `for the host ${host.name}: ${error.message}` });
    }
  }
}

function expressionsOf(dict: Dict = new Map()): [Value, Value][] {
  return Array.from(dict, ([name, source]) => [name, asExpression(source, positionsOf(dict)?.valueSpan(name))]);
}

function asExpression(source: Value, span?: Span): Value {
  if (source instanceof Deferred) return new Expression(source.source, source.span);
  return typeof source === 'string' ? new Expression(source, span) : source;
}

function nameEndings(key: Value, { separator, default_value: fallback, trailing_separator }: KeyedGroup): string[] {
  const isEmpty = (value: Value) => value === '' || value === null;
  const text = (value: Value) => (isEmpty(value) && fallback !== undefined ? fallback : str(value));
  if (typeof key === 'string' || key === null) return [text(key)];
  if (isList(key)) return key.map(text);
  if (!isDict(key)) {
    const summary = `a keyed group needs a string, list or dict, not a ${typeName(key)}`;
    throw new FettleError({ code: 'bad-key', summary, hint: 'add "| string" to the key' });
  }
  return Array.from(key, ([name, value]) =>
    value === '' && trailing_separator === false ? str(name) : str(name) + separator + text(value),
  );
}
