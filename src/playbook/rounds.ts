import { getOrAdd } from '../helpers/memoize.ts';
import type { Layer } from '../scopes/layer.ts';
import type { Dict } from '../values/value.ts';
import { Block } from './block.ts';
import { BlockStep } from './block-step.ts';
import { idWithin } from './ids.ts';
import type { Lineage } from './lineage.ts';

/** One item of a repeated block, for one host. A block without a loop has one, with no variables. */
export interface Item {
  readonly variables: Dict;
  readonly retries: number;
}

/** One run through a repeated block. Hosts share it, and so stay in lockstep whatever their items are. */
export interface Round {
  readonly rounds: Rounds;
  /** Of the item, from 0. */
  readonly index: number;
  /** From 1. */
  readonly attempt: number;
}

export class RoundStep extends BlockStep {
  constructor(
    head: BlockStep,
    lineage: Lineage,
    readonly round: Round,
    /** To wait and name the item; to take a failure that may be retried; or to judge `until` and `break_when`. */
    readonly purpose: 'open' | 'catch' | 'judge',
  ) {
    super({ ...head, lineage: { ...lineage, id: idWithin(lineage.id, purpose) } });
  }

  override get isQuiet(): boolean {
    return !(this.purpose === 'open' && this.loop && this.round.attempt === 1);
  }
}

const ORIGIN = 'the loop of a block';

/** Makes the rounds of one repeated block. Each has copies of the block's tasks, with ids of their own. */
export class Rounds {
  readonly #ofHost = new Map<string, { readonly items: readonly Item[]; readonly block: Block }>();
  readonly #variables = new Map<number, Map<string, Layer>>();
  readonly #made = new Map<string, { readonly last: Block; readonly retried: Block }>();

  constructor(
    private readonly head: BlockStep,
    private readonly body: Block,
  ) {}

  /** The first attempt at each of the host's items. */
  begin(host: string, items: readonly Item[]): Block {
    const firsts = items.map((item, index) => {
      this.#variablesAt(index).set(host, { values: item.variables, origin: ORIGIN });
      // A later attempt takes the place of this one-step block, and ranks after its step.
      return new Block([this.#attempt({ rounds: this, index, attempt: 1 }, item)]);
    });
    const block = new Block(firsts);
    this.#ofHost.set(host, { items, block });
    return block;
  }

  /** What `begin` gave the host. */
  blockOf(host: string): Block | undefined {
    return this.#ofHost.get(host)?.block;
  }

  itemOf(host: string, { index }: Round): Item {
    return this.#ofHost.get(host)?.items[index] as Item;
  }

  attemptAfter(host: string, round: Round): Block {
    return this.#attempt({ ...round, attempt: round.attempt + 1 }, this.itemOf(host, round));
  }

  #variablesAt(index: number): Map<string, Layer> {
    return getOrAdd(this.#variables, index, () => new Map());
  }

  #attempt(round: Round, { retries }: Item): Block {
    const name = `round ${round.index} ${round.attempt}`;
    const made = getOrAdd(this.#made, name, () => this.#make(round, name));
    return round.attempt > retries ? made.last : made.retried;
  }

  #make(round: Round, name: string) {
    const { head } = this;
    const layer = { values: new Map(), origin: ORIGIN, byHost: this.#variablesAt(round.index) };
    const inRound = ({ id, params, ...rest }: Lineage): Lineage => ({
      ...rest,
      id: idWithin(id, name),
      // Below the parameters of includes inside the block, and above those from outside.
      params: params.toSpliced(params.length - head.lineage.params.length, 0, layer),
    });
    const step = (purpose: RoundStep['purpose']) => new RoundStep(head, inRound(head.lineage), round, purpose);
    const body = this.body.map((task) => task.relocated(inRound));
    const open = step('open');
    const judge = head.until.length > 0 || head.loop?.breakWhen.length ? [step('judge')] : [];
    const attempt = (rescue: RoundStep[]) => new Block([open, new Block([body], { rescue, isRetry: true }), ...judge]);
    return { last: attempt([]), retried: attempt(head.isRetried ? [step('catch')] : []) };
  }
}
