import { closeSync, openSync, readSync } from 'node:fs';
import { FettleError } from '../diagnostics/diagnostic.ts';
import type { Channel, Connection, OpenOptions } from './channel.ts';
import { Unreachable } from './host.ts';
import { keepEnd } from './noise.ts';
import type { Script } from './script.ts';

/** A command that runs another as a different user. */
export interface Escalation {
  readonly argv: readonly string[];
  /** Matches the end of its request for a password. Leave it out if it is certain not to ask. */
  readonly prompt?: RegExp;
  /** Set it if the command is known to work only on a terminal. */
  readonly onTerminal?: boolean;
}

/** What a become method has said: that it wants the password, that it was wrong, or that it needs one. */
type Verdict = 'prompt' | 'wrong' | 'missing' | undefined;

/** One whose plugin runs in another process, and has to be asked what the method's words mean. */
export interface JudgedEscalation {
  readonly argv: readonly string[];
  readonly onTerminal?: boolean;
  /** The plugin may know of more places for it than the engine does. */
  readonly password: string | undefined;
  judge(said: string, isAnswered: boolean): Promise<Verdict>;
  /** The login is over, one way or the other. */
  forget(): void;
}

export interface Become {
  /** Equal for those that run the same command. */
  readonly key: string;
  /** Whether `escalate` gives a JudgedEscalation. */
  readonly isJudged?: boolean;
  /** Known beforehand to work only on a terminal. */
  readonly onTerminal?: boolean;
  readonly method: string;
  readonly user: string;
  readonly password?: string;
  /** `promptText` is random, for methods whose prompt can be chosen. */
  escalate(argv: readonly string[], promptText: string): Escalation | Promise<JudgedEscalation>;
  /** What it says when it gives up for want of a terminal. */
  readonly needsTerminal?: RegExp;
  /** What it says when it gives up for want of a password. */
  readonly needsPassword?: RegExp;
  readonly wrongPassword?: RegExp;
  /** Exits with 0 if the host limits how long the method's command may run, and with 1 if it surely does not. */
  readonly limitsTime?: Script;
}

/** How to get from a connection to a POSIX shell of the right user. */
export interface Login {
  /** Equal for logins whose sessions can stand in for each other. */
  readonly key: string;
  readonly executable: string;
  readonly become?: Become;
  /** The line that makes the account's login shell replace itself with `argv`. */
  commandLine(argv: readonly string[]): string;
  /** Gives the command that starts the session's shell as a shell plugin wants it, in place of `argv`. */
  wrap?(argv: readonly string[]): Promise<readonly string[]>;
  /** How long the shell may take to appear. */
  readonly timeoutMs: number;
  /** Makes the error for a become method that gave up for another reason than a password. */
  readonly refusal?: (summary: string, said: string) => Error;
}

/** The become method works only on a terminal. Nothing has run. */
export class NeedsTerminal extends Error {}

/** Hexadecimal. Loading node:crypto for this would slow every start. */
export function randomTag(): string {
  const bytes = Buffer.alloc(12);
  const source = openSync('/dev/urandom', 'r');
  readSync(source, bytes);
  closeSync(source);
  return bytes.toString('hex');
}

/** A terminal must pass bytes unchanged, and the shell must not take it for a person. BusyBox's cat deadlocks here. */
const onTerminal = (shell: string, announce: string) =>
  `stty raw -echo -iexten; ${announce}; dd bs=65536 2>/dev/null | { ${shell}; kill -HUP 0; }`;

/** Sites' sudoers rules allow only commands that start as Ansible's do. The session discards what it prints. */
function successLine(): string {
  const letters = Array.from(randomTag() + randomTag(), (digit) =>
    String.fromCharCode(97 + Number.parseInt(digit, 16)),
  );
  return `echo BECOME-SUCCESS-${letters.slice(0, 32).join('')}`;
}

/** Gives a channel whose input goes to the shell. Unless a prompt may come first, it does not wait for the shell. */
export async function logIn(connection: Connection, login: Login, options: OpenOptions): Promise<Channel> {
  const { terminal } = options;
  const { executable, become } = login;
  const tag = randomTag();
  const promptText = `fettle-password-${tag}:`;
  const escalate = async (argv: readonly string[]): Promise<Escalation | JudgedEscalation> => {
    const wrapped = login.wrap ? await login.wrap(argv) : argv;
    return become?.escalate(wrapped, promptText) ?? { argv: wrapped };
  };
  // A plugin that was written for Ansible adds the line itself.
  const shellFor = (code: string) => [
    executable,
    '-c',
    become && !become.isJudged ? `${successLine()} ; ${code}` : code,
  ];
  if (!terminal && !become?.isJudged) {
    const { argv, prompt }: Escalation = await escalate(become ? shellFor(`exec ${executable}`) : [executable]);
    if (!prompt) return connection.open(login.commandLine(argv), options);
  }

  // Two words, so that an error message that quotes the command is not taken for the announcement.
  const announce = `printf %s-%s ready ${tag}`;
  const start = terminal ? onTerminal(executable, announce) : `${announce}; exec ${executable}`;
  const escalation = await escalate(shellFor(start));
  const judged = 'judge' in escalation ? escalation : byPatterns(escalation, become);
  let channel: Channel | undefined;
  try {
    if (judged.onTerminal && !terminal) throw new NeedsTerminal();
    channel = await connection.open(login.commandLine(judged.argv), options);
    await converse(channel, login, { ...judged, ready: `ready-${tag}`, terminal });
    return channel;
  } catch (error) {
    channel?.destroy();
    throw error;
  } finally {
    judged.forget();
  }
}

function byPatterns({ argv, prompt }: Escalation, become: Become | undefined): JudgedEscalation {
  const judge = async (said: string, isAnswered: boolean) =>
    isAnswered && become?.wrongPassword?.test(said) ? 'wrong' : prompt?.test(said) ? 'prompt' : undefined;
  return { argv, password: become?.password, judge, forget() {} };
}

interface Conversation extends Pick<JudgedEscalation, 'judge' | 'password'> {
  readonly ready: string;
  readonly terminal: boolean;
}

/** The password is sent only when it is asked for, and only once: a second prompt means that it was wrong. */
function converse(channel: Channel, login: Login, { ready, judge, password, terminal }: Conversation): Promise<void> {
  const { become } = login;
  const said = { stdout: '', stderr: '' };
  let [answered, isReady] = [false, false];
  let judging: Promise<unknown> = Promise.resolve();
  let cleanUp = () => {};
  return new Promise<void>((resolve, reject) => {
    const respond = async (stream: 'stdout' | 'stderr') => {
      const verdict = await judge(said[stream], answered);
      if (!verdict || !become || isReady) return;
      if (password === undefined || verdict === 'missing') throw missingPassword(become);
      if (answered || verdict === 'wrong') throw wrongPassword(become);
      answered = true;
      said[stream] = '';
      channel.stdin.write(`${password}\n`);
    };
    const hear = (stream: 'stdout' | 'stderr') => (chunk: Buffer) => {
      said[stream] = keepEnd(said[stream], chunk);
      isReady = said.stdout.includes(ready);
      if (isReady) resolve();
      else judging = judging.then(() => respond(stream)).catch(reject);
    };
    const [onOutput, onErrors] = [hear('stdout'), hear('stderr')];
    const timer = setTimeout(() => reject(loginTimeout(login, said.stderr + said.stdout)), login.timeoutMs);
    channel.stdout.on('data', onOutput);
    channel.stderr.on('data', onErrors);
    void channel.closed.then(async (lost) => {
      await judging;
      reject(lost ?? loginFailure(login, said.stderr + said.stdout, terminal));
    });
    cleanUp = () => {
      clearTimeout(timer);
      channel.stdout.off('data', onOutput);
      channel.stderr.off('data', onErrors);
    };
  }).finally(() => cleanUp());
}

const wrongPassword = ({ method }: Become) =>
  new FettleError({ code: 'become-password-wrong', summary: `Incorrect ${method} password` });

const missingPassword = ({ method }: Become) =>
  new FettleError({
    code: 'become-password-missing',
    summary: `Missing ${method} password`,
    hint: 'pass --ask-become-pass, or set ansible_become_password',
  });

const quoting = (said: string) => (said.trim() ? `: ${said.trim()}` : '');

export function loginTimeout({ become, timeoutMs }: Login, said: string): Error {
  const awaited = become ? 'privilege escalation prompt' : 'a shell on the host';
  return new Unreachable({
    code: 'login-timeout',
    summary: `Timeout (${timeoutMs / 1000}s) waiting for ${awaited}${quoting(said)}`,
    hint: 'if the host is only slow, raise the timeout setting',
  });
}

/** Why the channel ended before the shell appeared. */
export function loginFailure({ become, executable, refusal }: Login, said: string, terminal: boolean): Error {
  if (!become) {
    return new Unreachable({ code: 'no-shell', summary: `the host did not start ${executable}${quoting(said)}` });
  }
  if (!terminal && become.needsTerminal?.test(said)) return new NeedsTerminal();
  if (become.password === undefined && become.needsPassword?.test(said)) return missingPassword(become);
  const summary = `could not become ${become.user} with ${become.method}${quoting(said)}`;
  return refusal?.(summary, said) ?? new FettleError({ code: 'become-failed', summary });
}
