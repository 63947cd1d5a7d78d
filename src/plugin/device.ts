// Sessions of the kind `device`: network devices and APIs, whose modules all run on the controller.
import { compileRegex } from '../values/regex/index.ts';
import type { Dict, Value } from '../values/value.ts';
import type { CustomSession, SessionUse } from './connection.ts';
import { ModuleFailure } from './module.ts';
import type { Asking, CommandLine, SendOptions, TerminalPlugin } from './terminal.ts';

export const DEVICE = 'device';

/** A device answered a command with one of its errors. */
export class CommandRefused extends ModuleFailure {
  constructor(
    transcript: string,
    /** Without the echo and the prompt. */
    readonly output: string,
  ) {
    super(transcript);
  }
}

/** A device said that it does not have a file, or will not give or take it. */
export class FileRefused extends ModuleFailure {}

export interface FileTransfer {
  readonly direction: 'get' | 'put';
  readonly protocol: 'scp' | 'sftp';
  /** The paths on the controller and on the device. */
  readonly local: string;
  readonly remote: string;
}

interface DeviceAccess {
  /** Does nothing if there is a login. Nothing connects before it has to. */
  logIn(): Promise<void>;
  logOut(): Promise<void>;
}

/** A command line, as one task has it. */
export interface DeviceLine extends CommandLine, DeviceAccess {
  /** The same object for all tasks that reach the device. */
  readonly device: { readonly networkOs: string; readonly terminal: TerminalPlugin | HostedTerminal };
  readonly use: SessionUse;
  /** By the names of Ansible's connection plugin. */
  readonly options: Readonly<Record<string, Value | undefined>>;
  readonly isLoggedIn: boolean;
  /** In seconds. */
  commandTimeout: number;
  /** Whether `--live` shows the output. */
  isLive: boolean;
  /** Waits for the response to what was sent with `sendOnly`. */
  receive(options?: SendOptions): Promise<string>;
  /** On a login of its own, since few devices allow a second channel. */
  transfer(file: FileTransfer): Promise<void>;
}

/** A connection that was written for Ansible, and answers its modules' JSON-RPC itself. */
export interface DeviceApi extends DeviceAccess {
  answer(request: string): Promise<string>;
}

export interface DeviceSession extends CustomSession {
  /** No other task uses the device until `work` is over. */
  hold<T>(work: (access: DeviceLine | DeviceApi) => Promise<T>): Promise<T>;
}

/** A terminal plugin that was written for Ansible, together with the cliconf plugin of the same name. */
export interface HostedTerminal extends TerminalPlugin {
  callCliconf(line: DeviceLine, method: string, keywords: Dict): Promise<Value>;
}

/** From Ansible's `prompt` and `answer`. A prompt that has no answer of its own gets the first. */
export function questionsOf(prompts: readonly string[], answers: readonly string[], all = false): Asking['questions'] {
  if (all && prompts.length !== answers.length) {
    throw new ModuleFailure(`Number of prompts (${prompts.length}) is not same as that of answers (${answers.length})`);
  }
  return prompts.map((prompt, index) => ({
    prompt: compileRegex(prompt, { ignoreCase: true }),
    answer: answers[index] ?? answers[0] ?? '',
  }));
}
