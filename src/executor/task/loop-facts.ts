import { applyChange, type Change, changeBetween, sharedBy } from '../../values/change.ts';
import { LazyDict } from '../../values/lazy-dict.ts';
import type { Dict, Value } from '../../values/value.ts';
import type { Assignment } from '../../variables/manager.ts';
import type { TaskOutcome } from './outcome.ts';

/** Reading one item's value rebuilds at most this many before it. */
const LONGEST_CHAIN = 256;
/** A value that shares less is cheaper to keep whole. */
const FEWEST_SHARED = 100;

interface Version {
  /** The facts of the item that set it, as its result keeps them. */
  readonly facts: Dict;
  /** How many changes it is from a value that is kept whole. */
  readonly distance: number;
  readonly value: Value;
}

/**
 * A loop that adds to a variable gives each item a longer copy of it, and every item's result is kept. So a result
 * keeps only how its values differ from those of an earlier item, and rebuilds them if it is ever read.
 */
export class LoopFacts {
  readonly #latest = new Map<Value, Version>();
  /** Those of all the items, without values that a later item replaced. */
  readonly assignments: Assignment[] = [];

  /** Under `hash_behaviour = merge`, a cached fact is merged into the earlier one, which therefore still counts. */
  constructor(private readonly mergesFacts: boolean) {}

  /** Takes an item's assignments, once its result has been shown. */
  take(item: TaskOutcome): void {
    const facts = item.result.get('ansible_facts');
    const own = item.assignments.find(({ values, level }) => values === facts && level !== 'facts');
    const compact = own && this.#compact(own.values);
    if (compact && compact !== facts) item.result = new Map(item.result).set('ansible_facts', compact);
    for (const assignment of item.assignments) this.#add(assignment);
    item.assignments = [];
  }

  #add(assignment: Assignment): void {
    const { values, level, delegate } = assignment;
    const last = this.assignments.at(-1);
    const replaces = level === 'set_fact' || (level === 'cacheable' && !this.mergesFacts);
    if (replaces && last?.level === level && last.delegate === delegate) {
      for (const [name, value] of values) last.values.set(name, value);
    } else {
      this.assignments.push({ ...assignment, values: new Map(values) });
    }
  }

  #compact(values: Dict): Dict {
    const recipes = new Map(Array.from(values, ([name, value]) => [name, this.#recipeFor(name, value)]));
    const facts = [...recipes.values()].some(({ from }) => from) ? rebuilding(recipes) : values;
    for (const [name, value] of values) {
      const distance = recipes.get(name)?.from ? (this.#latest.get(name)?.distance ?? 0) + 1 : 0;
      this.#latest.set(name, { value, facts, distance });
    }
    return facts;
  }

  #recipeFor(name: Value, value: Value): Recipe {
    const earlier = this.#latest.get(name);
    const change = earlier && earlier.distance < LONGEST_CHAIN && changeBetween(earlier.value, value);
    return change && sharedBy(change) >= FEWEST_SHARED ? { change, from: earlier.facts } : { change: { whole: value } };
  }
}

interface Recipe {
  readonly change: Change;
  readonly from?: Dict;
}

/** A function of its own, so that the closures hold on to nothing but the recipes. */
function rebuilding(recipes: ReadonlyMap<Value, Recipe>): Dict {
  return new LazyDict({
    keys: () => recipes.keys(),
    has: (name) => recipes.has(name),
    get(name) {
      const recipe = recipes.get(name);
      return recipe && applyChange(recipe.from?.get(name) ?? null, recipe.change);
    },
  });
}
