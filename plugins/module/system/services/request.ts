import { ModuleFailure } from 'fettle/plugin';

export const serviceOptions = {
  state: {
    type: 'str',
    choices: ['reloaded', 'restarted', 'started', 'stopped'],
    doc: '`started` and `stopped` act only when needed. `restarted` and `reloaded` always act, and start a stopped service.',
  },
  enabled: { type: 'bool', doc: 'Whether it starts at boot.' },
} as const;

export const scriptOptions = {
  arguments: { type: 'str', aliases: ['args'], doc: 'More words for the init script, after the action.' },
  pattern: {
    type: 'str',
    doc: 'For a script without `status`: text in the output of `ps` that shows the service to be running.',
  },
} as const;

export type ServiceState = (typeof serviceOptions.state.choices)[number];
export type Action = 'start' | 'stop' | 'restart' | 'reload';

/** What to tell the service manager; undefined when the service is already as asked. */
export function actionFor(state: ServiceState | undefined, isRunning: boolean): Action | undefined {
  if (state === undefined) return undefined;
  if (state === 'stopped') return isRunning ? 'stop' : undefined;
  if (!isRunning) return 'start';
  return state === 'started' ? undefined : state === 'restarted' ? 'restart' : 'reload';
}

/** A result's `state` is where the service ends up. */
export const finalState = (state: ServiceState | undefined) => state && (state === 'stopped' ? 'stopped' : 'started');

/** Roles match these words in `failed_when`. */
export const notFound = (name: string) => new ModuleFailure(`Could not find the requested service ${name}: host`);
