import type { Controller } from 'fettle/plugin';

/** Lets one connection at a time talk to the user. */
export function createPrompts({ terminal }: Controller) {
  let last: Promise<unknown> = Promise.resolve();
  return {
    interactive: terminal.interactive,
    inTurn<T>(talk: () => Promise<T>): Promise<T> {
      const result = last.then(talk);
      last = result.catch(() => {});
      return result;
    },
    /** Some prompts are a server's words. */
    ask: (prompt: string, options: { hidden?: boolean; signal: AbortSignal }) =>
      terminal.ask(prompt.replace(/[\0-\t\v-\x1f\x7f-\x9f]/g, '?'), options),
  };
}
