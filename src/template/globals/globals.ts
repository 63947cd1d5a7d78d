// The names that every template has, unless a variable hides them.
import { isTruthy } from '../../values/compare.ts';
import { PyDateTime } from '../../values/dates/datetime.ts';
import { strftime } from '../../values/dates/strftime.ts';
import { anyValue, expectInt, expectString, valueError } from '../../values/expect.ts';
import { repr, str } from '../../values/repr.ts';
import { type Dict, type Keywords, type List, tuple, type Value } from '../../values/value.ts';
import { DICT_METHODS, updateDict } from '../methods/containers.ts';
import { Builtin, bindMethod, builtin, none } from '../methods/method.ts';
import { bindArguments, optional, restArguments } from '../model/parameters.ts';
import { OMIT, Undefined } from '../model/undefined.ts';
import { Range } from '../objects/range.ts';
import type { CallSite } from '../runtime/call-site.ts';
import { placed } from '../runtime/errors.ts';
import { TemplateObject } from '../runtime/finalize.ts';
import { loremIpsum } from './lipsum.ts';
import { callLookup } from './lookups.ts';

/** A global function that needs to know where it is called from. */
export class SiteFunction extends TemplateObject {
  readonly typeName = 'function';

  constructor(readonly invoke: (args: List, keywords: Keywords, site: CallSite) => Value) {
    super();
  }

  repr(): string {
    return '<function>';
  }
}

/** The one thing whose attributes `set` can change, and so carry out of a loop. */
export class Namespace extends TemplateObject {
  readonly typeName = 'Namespace';

  constructor(readonly attributes: Dict) {
    super();
  }

  repr(): string {
    return `<Namespace ${repr(this.attributes)}>`;
  }

  override getAttribute(name: string): Value | undefined {
    return this.attributes.get(name);
  }
}

class Cycler extends TemplateObject {
  readonly typeName = 'Cycler';
  #position = 0;

  constructor(private readonly items: List) {
    super();
    if (items.length === 0) throw valueError('there are no items to cycle through');
  }

  repr(): string {
    return '<Cycler>';
  }

  override getAttribute(name: string): Value | undefined {
    if (name === 'current') return this.items[this.#position];
    if (name === 'items') return tuple(this.items);
    if (name === 'pos') return this.#position;
    if (name === 'next') return builtin(name, {}, () => this.#moveTo(this.#position + 1));
    return name === 'reset' ? builtin(name, {}, () => none(this.#moveTo(0))) : undefined;
  }

  /** Gives the item that was current. */
  #moveTo(position: number): Value {
    const item = this.items[this.#position] ?? null;
    this.#position = position % this.items.length;
    return item;
  }
}

function joiner(separator: Value): Builtin {
  let calls = 0;
  return builtin('joiner', {}, () => (calls++ === 0 ? '' : separator));
}

function range([first, second, step = 1, ...extra]: number[]): Range {
  if (first === undefined || extra.length > 0) throw valueError('it takes one, two or three integers');
  if (step === 0) throw valueError('the step cannot be zero');
  return second === undefined ? new Range(0, first, 1) : new Range(first, second, step);
}

function now(args: List, keywords: Keywords, site: CallSite): Value {
  const { utc, fmt } = bindArguments({ utc: optional(isTruthy, false), fmt: optional(expectString) }, args, keywords);
  const moment = site.remember('now', utc, () => PyDateTime.now({ utc }));
  return fmt ? strftime(fmt, moment.moment) : moment;
}

function undef(args: List, keywords: Keywords, site: CallSite): Value {
  const { hint } = bindArguments({ hint: optional(str) }, args, keywords);
  return placed(new Undefined(hint || 'Mandatory variable has not been overridden'), site.origin, site.extent);
}

/** `dict`, which besides making one has the method `dict.fromkeys`. */
class DictType extends Builtin {
  override getAttribute(name: string): Value | undefined {
    return name === 'fromkeys' ? bindMethod(DICT_METHODS, new Map(), name) : undefined;
  }
}

const newDict = (args: List, keywords: Keywords) => updateDict(new Map(), args, keywords);
const query = new SiteFunction((args, keywords, site) => callLookup(args, keywords, site, true));

export const LOOKUP_FUNCTIONS: readonly string[] = ['lookup', 'query', 'q'];

export const GLOBALS: ReadonlyMap<string, Value> = new Map<string, Value>([
  ['omit', OMIT],
  ['lookup', new SiteFunction((args, keywords, site) => callLookup(args, keywords, site, false))],
  ['query', query],
  ['q', query],
  ['now', new SiteFunction(now)],
  ['undef', new SiteFunction(undef)],
  ['range', builtin('range', { bounds: restArguments(expectInt) }, ({ bounds }) => range(bounds))],
  ['dict', new DictType('dict', newDict)],
  ['namespace', new Builtin('namespace', (args, keywords) => new Namespace(newDict(args, keywords)))],
  ['cycler', builtin('cycler', { items: restArguments(anyValue) }, ({ items }) => new Cycler(items))],
  ['joiner', builtin('joiner', { sep: optional(anyValue, ', ') }, ({ sep }) => joiner(sep))],
  ['lipsum', new Builtin('lipsum', loremIpsum)],
]);
