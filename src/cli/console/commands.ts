// The console's own commands. Any other line is a module or a shell command.

import type { HostConsole } from '../../executor/console.ts';
import type { Display } from '../../plugin/callback.ts';
import { parseBoolean } from '../../values/boolean.ts';
import { usageError } from '../frame/usage-error.ts';

/** What the commands set, for the lines that follow. */
export interface State {
  pattern: string;
  forks?: number;
  readonly keywords: {
    become: boolean;
    become_user?: string;
    become_method?: string;
    remote_user?: string;
    check_mode: boolean;
    diff: boolean;
    timeout?: number;
  };
}

interface Context {
  readonly state: State;
  readonly hosts: HostConsole;
  readonly display: Display;
}

interface Command {
  /** Its argument. One in brackets may be left out. */
  readonly takes: string;
  readonly help: string;
  run(argument: string, context: Context): void;
}

const naming = (keyword: 'become_user' | 'become_method' | 'remote_user', help: string): Command => ({
  takes: 'NAME',
  help,
  run(name, { state }) {
    state.keywords[keyword] = name;
  },
});

const mode = (keyword: 'become' | 'check_mode' | 'diff', help: string, title?: string): Command => ({
  takes: 'yes|no',
  help,
  run(text, { state, display }) {
    const isOn = parseBoolean(text);
    // Taking a slip for "no" would turn check mode off.
    if (typeof isOn !== 'boolean') throw usageError(`"${text}" is neither yes nor no, so nothing was changed`);
    state.keywords[keyword] = isOn;
    if (title) display.print(`${title} mode changed to ${isOn ? 'True' : 'False'}`);
  },
});

function wholeNumber(text: string, least: number): number {
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw usageError(`"${text}" is not a whole number, ${least} or more, so nothing was changed`);
}

const forks: Command = {
  takes: 'COUNT',
  help: 'work on this many hosts at once',
  run(text, { state }) {
    state.forks = wholeNumber(text, 1);
  },
};

export const CONSOLE_COMMANDS: ReadonlyMap<string, Command> = new Map(
  Object.entries<Command>({
    cd: {
      takes: '[PATTERN]',
      help: 'choose the hosts, such as "web:!web3"; all of them by default',
      run(given, { state, hosts }) {
        const pattern = ['', '*', '/'].includes(given) ? 'all' : given;
        if (pattern !== 'all' && hosts.hosts(pattern).length === 0) {
          throw usageError(`no host matched "${pattern}", so the hosts are still "${state.pattern}"`);
        }
        state.pattern = pattern;
      },
    },
    list: {
      takes: '[groups]',
      help: 'list the chosen hosts, or all groups',
      run(what, { state, hosts, display }) {
        if (what !== '' && what !== 'groups') throw usageError('usage: list [groups]');
        const names = what ? [...hosts.inventory.groups.keys()].sort() : hosts.hosts(state.pattern);
        for (const name of names) display.print(name);
      },
    },
    become: mode('become', 'run tasks as another user'),
    become_user: naming('become_user', 'the user to become'),
    become_method: naming('become_method', 'how to become that user'),
    remote_user: naming('remote_user', 'log in as this user'),
    check: mode('check_mode', 'change nothing, and report what would change', 'check'),
    diff: mode('diff', 'show how files change', 'diff'),
    forks,
    serial: { ...forks, help: 'the same as forks' },
    timeout: {
      takes: 'SECONDS',
      help: 'fail a task when it takes longer; 0 for no limit',
      run(text, { state }) {
        state.keywords.timeout = wholeNumber(text, 0);
      },
    },
    verbosity: {
      takes: 'LEVEL',
      help: 'show more, as that many -v would',
      run(text, { hosts, display }) {
        hosts.setVerbosity(wholeNumber(text, 0));
        display.print(`verbosity level set to ${Number(text)}`);
      },
    },
  }),
);

export function describeCommands(only?: string): string {
  const own = Array.from(CONSOLE_COMMANDS, ([name, { takes, help }]) => [`${name} ${takes}`, help] as const);
  const rows = [
    ['MODULE [ARGS]', 'run a module on the chosen hosts'],
    ['[!]COMMAND', 'run a shell command there; "!" is needed if it starts with the name of a module'],
    ...own,
    ['help [NAME]', 'describe a command or a module'],
    ['exit', 'leave, as Ctrl-D does'],
  ];
  return rows
    .filter(([usage]) => only === undefined || usage.split(' ')[0] === only)
    .map(([usage, help]) => `${usage.padEnd(20)} ${help}`)
    .join('\n');
}
