import { setTimeout as sleep } from 'node:timers/promises';
import type { Terminal } from '../../plugin/controller.ts';
import type { HostEffect } from '../../session/task-setting.ts';
import type { TemplateEffect } from '../../template/model/contracts.ts';
import type { Dict } from '../../values/value.ts';

/** What can change a host or the controller, or give the world time to change. */
export type Effect = HostEffect | ControllerEffect;

type ControllerEffect =
  | TemplateEffect
  /** Code that has not promised to keep to `apply` and `run`, and so may do anything. Its arguments may be secret. */
  | { readonly kind: 'plugin'; readonly name: string; readonly args?: Dict }
  /** Of a file on the controller. */
  | { readonly kind: 'write'; readonly path: string }
  | { readonly kind: 'wait'; readonly seconds: number }
  | { readonly kind: 'prompt' };

/** Whose effect it is, as far as that is known: a `vars_prompt` has no task, and a `when` no delegate. */
export interface Cause {
  readonly taskId?: string;
  readonly host?: string;
  readonly delegate?: string;
  readonly check?: boolean;
  /** Under a plan, what answers for the task or the call. It throws for an effect that the plan does not cover. */
  readonly permit?: (effect: Effect) => void;
}

/** Hears of an effect beforehand, and may throw to stop it. It may hold back an effect on a host by giving a promise. */
export type Hook = (effect: Effect, cause: Cause) => Promise<void> | undefined;

/** Every effect of a run passes here before it happens. */
export class Gate {
  constructor(
    private readonly terminal: Terminal,
    private readonly hooks: readonly Hook[],
    private readonly cause: Cause = {},
  ) {}

  /** The gate of a part of the run. Its own hook comes first, so the run's hooks hear only of what it lets through. */
  within(cause: Cause, hook?: Hook): Gate {
    return new Gate(this.terminal, hook ? [hook, ...this.hooks] : this.hooks, { ...this.cause, ...cause });
  }

  /** Gives a promise only if the effect must wait. */
  readonly admit = (effect: HostEffect): Promise<void> | undefined => this.#ask(effect, 0);

  /** Rendering cannot wait, so neither does anything else on the controller. */
  readonly pass = (effect: ControllerEffect): void => {
    if (this.#ask(effect, 0) !== undefined) throw new Error(`a hook cannot hold back a ${effect.kind}`);
  };

  async wait(seconds: number, signal: AbortSignal): Promise<void> {
    this.pass({ kind: 'wait', seconds });
    await sleep(Math.max(seconds, 0) * 1000, undefined, { signal });
  }

  prompt(...question: Parameters<Terminal['ask']>): Promise<string | undefined> {
    this.pass({ kind: 'prompt' });
    return this.terminal.ask(...question);
  }

  #ask(effect: Effect, index: number): Promise<void> | undefined {
    const hook = this.hooks[index];
    if (!hook) return undefined;
    const rest = () => this.#ask(effect, index + 1);
    return hook(effect, this.cause)?.then(rest) ?? rest();
  }
}
