import { ModuleFailure } from 'fettle/plugin';
import { list, off, oneOf, unset } from '../../shared/specs.ts';

export const serviceOptions = {
  state: {
    type: 'str',
    choices: ['reloaded', 'restarted', 'started', 'stopped'],
    doc: '`started` and `stopped` act only when needed. `restarted` and `reloaded` always act, and start a stopped service.',
  },
  enabled: unset('Whether it starts at boot.'),
} as const;

export const scriptOptions = {
  arguments: { type: 'str', aliases: ['args'], doc: 'More words for the init script, after the action.' },
  pattern: {
    type: 'str',
    doc: 'For a script without `status`: text in the output of `ps` that shows the service to be running.',
  },
} as const;

export const unitOptions = {
  masked: unset('Whether the unit is masked, so that nothing can start it.'),
  force: unset('Replace links that are in the way.'),
  daemon_reload: {
    ...off('First make systemd read its unit files again. This does not count as a change.'),
    aliases: ['daemon-reload'],
  },
  daemon_reexec: {
    ...off('First restart the systemd manager itself. This does not count as a change.'),
    aliases: ['daemon-reexec'],
  },
  scope: oneOf(
    ['system', 'user', 'global'],
    'system',
    "Whose systemd units: the system's, the connected user's, or every user's.",
  ),
  user: { ...unset("Use the connected user's units."), deprecated: 'use scope: user.' },
  no_block: off("Queue systemd's job and do not wait for it."),
} as const;

export const sysvOptions = {
  runlevels: list("The System V run levels that `enabled` is about, in place of the script's own."),
  daemonize: {
    type: 'bool',
    default: false,
    doc: 'Detach the script from the connection.',
    noEffect:
      'Scripts always run in a session of their own, and a daemon that keeps their output open is not waited for.',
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
