import type { Settings } from '../config/settings.ts';
import type { Become, Escalation } from '../session/login.ts';
import type { Script } from '../session/script.ts';
import type { LogonKind } from '../session/windows/logon.ts';
import type { HostVariables } from './host-variables.ts';

export type { Escalation };

/** Whom a task is to become, and what the user has set for that. */
export interface BecomeRequest {
  readonly user: string;
  /** `become_exe` and `become_flags` as words, if they are set. */
  readonly exe?: readonly string[];
  readonly flags?: readonly string[];
  readonly hasPassword: boolean;
  readonly variables: HostVariables;
  readonly settings: Settings;
  /** For methods that take the command as one line for a login shell. */
  commandLine(argv: readonly string[]): string;
}

/** Runs a command as another user. The engine answers the prompt, and uses a terminal if the method asks for one. */
export interface BecomePlugin {
  /** One sentence, for `fettle-doc`. */
  readonly doc: string;
  /** Another method, whose variables and settings this one takes in place of its own. */
  readonly variantOf?: string;
  /** A network device's terminal plugin does the work. Where there is a shell, `become` then does nothing. */
  readonly isOnlyForDevices?: boolean;
  /** Reads its variables at once, and gives what builds the command. `promptText` is for a prompt that can be chosen. */
  prepare(request: BecomeRequest): (argv: readonly string[], promptText: string) => Escalation;
  /** For Windows, in place of `prepare`: how the user is logged on, given `become_flags`. */
  logOn?(flags: string): LogonKind;
  /** What it says when it gives up for want of a terminal. */
  readonly needsTerminal?: RegExp;
  /** What it says when it gives up for want of a password. */
  readonly needsPassword?: RegExp;
  readonly wrongPassword?: RegExp;
  /** Run as the other user. It exits with 0 if the host limits how long a command may run, and 1 if it surely does not. */
  readonly limitsTime?: Script;
}

/** A method that was written for Ansible, and reads its own options. `keywords` are only those that were given. */
export interface HostedBecome {
  readonly doc: string;
  prepareHosted(
    variables: HostVariables,
    keywords: Readonly<Record<`become_${'user' | 'exe' | 'flags' | 'pass'}`, string | undefined>>,
  ): Pick<Become, 'key' | 'user' | 'escalate' | 'isJudged' | 'needsTerminal'>;
}

/** Makes a value for `become_method`. */
export const defineBecome = (plugin: BecomePlugin): BecomePlugin => plugin;
