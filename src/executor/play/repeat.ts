import { getOrAdd } from '../../helpers/memoize.ts';
import { Block } from '../../playbook/block.ts';
import type { BlockStep } from '../../playbook/block-step.ts';
import { RoundStep, Rounds } from '../../playbook/rounds.ts';
import type { Next } from '../task/block-steps.ts';
import type { Inclusion } from '../task/outcome.ts';
import type { HostState } from './host-state.ts';

const roundsOf = new WeakMap<Block, Rounds>();

/** Puts in each host's way what a step of a repeated block asked for. */
export function repeat(step: BlockStep, asked: ReadonlyMap<HostState, readonly Inclusion[]>): void {
  for (const [state, inclusions] of asked) {
    if (step instanceof RoundStep) goOn(state, step, inclusions[0]?.args.get('next') as Next);
    else begin(state, step, inclusions);
  }
}

function begin(state: HostState, head: BlockStep, inclusions: readonly Inclusion[]): void {
  const block = state.step;
  if (!(block instanceof Block)) return;
  const { steps, rescue, always } = block;
  const rounds = getOrAdd(roundsOf, block, () => new Rounds(head, new Block(steps, { rescue, always })));
  const items = inclusions.map(({ args, variables }) => ({ variables, retries: Number(args.get('retries')) }));
  state.insert(rounds.begin(state.name, items));
}

function goOn(state: HostState, { round }: RoundStep, next: Next): void {
  const all = round.rounds.blockOf(state.name);
  if (next === 'end') {
    state.leave(all);
    return;
  }
  state.abandonStepOf(all);
  state.insertShare([{ block: round.rounds.attemptAfter(state.name, round), rank: round.attempt }]);
}
