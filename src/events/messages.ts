import type { Settings } from '../config/settings.ts';
import type { Display } from '../plugin/callback.ts';
import type { Terminal } from '../plugin/controller.ts';
import type { RunEvent } from '../plugin/events.ts';
import type { EventBus } from './bus.ts';

/** Shows warnings and verbose messages, which appear whichever callback prints the run. */
export function printMessage(display: Display, settings: Settings, event: RunEvent): void {
  if (event.type === 'diagnostic') display.diagnostic(event.diagnostic);
  if (event.type !== 'log') return;
  const onScreen = event.verbosity <= settings.verbosity;
  if (!onScreen && event.verbosity > (settings.logVerbosity ?? 0)) return;
  const message = event.host === undefined ? event.message : `<${event.host}> ${event.message}`;
  const verbose = event.verbosity > 0;
  display.print(message, {
    tone: verbose ? 'verbose' : undefined,
    stderr: verbose && settings.verboseToStderr,
    only: onScreen ? undefined : 'log',
  });
}

/** A question must come after all that was printed before it. */
export function afterOutput(terminal: Terminal, bus: EventBus): Terminal {
  return {
    interactive: terminal.interactive,
    skippable: terminal.skippable?.bind(terminal),
    ask: (...args) => bus.printer?.caughtUp().then(() => terminal.ask(...args)) ?? terminal.ask(...args),
  };
}
