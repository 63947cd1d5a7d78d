import { onTestFinished } from 'vitest';
import { Link } from '../../src/session/link.ts';
import { processChannel } from '../../src/session/process-channel.ts';
import { quote } from '../../src/session/script.ts';
import { SessionHost } from '../../src/session/session-host.ts';
import { HOST_SHELL } from './shells.ts';

interface LocalHostOptions {
  /** The session's shell. */
  shell?: string;
  /** Runs the shell under this command: `[THROWAWAY_ROOT]`, or `['setpriv', '--reuid=65534']`. */
  wrapper?: string[];
  cwd?: string;
  /** The session's own environment, on top of this process's. */
  env?: Record<string, string>;
  /** The task's `environment`. */
  environment?: Record<string, string>;
  signal?: AbortSignal;
  onOutput?(stream: string, text: string): void;
}

/** A real Host on a local shell, closed when the test ends. `roundTrips` counts from its start. */
export function localHost(options: LocalHostOptions = {}) {
  const { wrapper = [], cwd, env, environment = {}, onOutput } = options;
  // A test that sets PATH has chosen its tools.
  const shell = options.shell ?? (env?.PATH ? '/bin/sh' : HOST_SHELL);
  const connection = {
    maxChannels: 8,
    open: (command) => processChannel([...wrapper, '/bin/sh', '-c', command], { cwd, env: { ...process.env, ...env } }),
    close: async () => {},
  };
  const link = new Link(
    async () => connection,
    () => host.roundTrips++,
  );
  const commandLine = (argv) => `exec ${argv.map(quote).join(' ')}`;
  const login = { key: '', executable: shell, commandLine, timeoutMs: 60_000 };
  const signal = options.signal ?? new AbortController().signal;
  const task = { environment: new Map(Object.entries(environment)), signal, onOutput };
  const host = Object.assign(new SessionHost(() => ({ link, login }), task), { roundTrips: 0 });
  onTestFinished(() => link.close());
  return host;
}
