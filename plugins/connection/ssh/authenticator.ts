import type { ConnectContext } from 'fettle/plugin';
import type { AnyAuthMethod, IdentityCallback, ParsedKey, Prompt, SignCallback, SigningRequestOptions } from 'ssh2';
import { BaseAgent } from 'ssh2/lib/agent.js';
import { allowedAlgorithms } from './algorithms.ts';
import type { SshConfig } from './config.ts';
import { asksForPassword } from './destination.ts';
import { cannotConnect, DENIED, NeedsOpenSsh } from './errors.ts';
import type { Identities, Identity } from './identities.ts';
import type { LoginHooks } from './internals.ts';
import { createPrompts } from './prompts.ts';

/** Each method, in the default order, with the option that turns it off. */
const METHODS: Record<string, string> = {
  publickey: 'pubkeyauthentication',
  password: 'passwordauthentication',
  'keyboard-interactive': 'kbdinteractiveauthentication',
};

/** Presents one identity to ssh2, whose agent interface is the only one that can sign asynchronously. */
class OneKey extends BaseAgent<ParsedKey> {
  constructor(
    private readonly identity: Identity,
    /** ssh2 would take any error for a reason to try the next key. */
    private readonly handOver: (reason: NeedsOpenSsh) => void,
  ) {
    super();
  }

  getIdentities(done: IdentityCallback<ParsedKey>): void {
    done(undefined, [this.identity.publicKey]);
  }

  sign(_key: ParsedKey, data: Buffer, options: SigningRequestOptions | SignCallback, done?: SignCallback): void {
    this.identity.sign(data, typeof options === 'object' ? options : {}).then(
      (signature) => done?.(signature ? undefined : new Error('the key cannot sign'), signature),
      (error) => (error instanceof NeedsOpenSsh ? this.handOver(error) : done?.(error)),
    );
  }
}

interface LoginAttempt {
  readonly config: SshConfig;
  readonly identities: Identities;
  readonly password?: string;
  readonly passwordPrompt?: string;
  /** A jump host's password can only come from the user. */
  readonly isJump: boolean;
  readonly context: ConnectContext;
  isSuspect(): boolean;
  fail(error: unknown): void;
}

/** Chooses one way to log in after another. A password is sent at most once. */
export class Authenticator implements LoginHooks {
  readonly #keys: Identity[];
  readonly #methods: string[];
  readonly #signatures: string[];
  #key?: Identity;
  /** What the server would accept next, once it has said so. */
  #offered?: string[];
  #needsSecondFactor = false;
  #sentPassword = false;
  #askedUser = false;

  constructor(private readonly attempt: LoginAttempt) {
    const { config, identities } = attempt;
    const preferred = config.word('preferredauthentications')?.split(',') ?? Object.keys(METHODS);
    this.#methods = preferred.filter((method) => METHODS[method] && config.flag(METHODS[method]) !== false);
    this.#keys = [...identities.usable];
    this.#signatures = allowedAlgorithms(config, 'pubkeyacceptedalgorithms');
  }

  offering(algorithm: string): 'ask' | 'sign' | 'stop' {
    if (this.#signatures.includes(algorithm)) return this.#key?.signsFreely ? 'sign' : 'ask';
    this.attempt.fail(new NeedsOpenSsh(`a key would have to sign with ${algorithm}`));
    return 'stop';
  }

  refused(methods: string[], partial: boolean): void {
    this.#offered = methods;
    this.#needsSecondFactor ||= partial;
  }

  /** Throws when there is nothing left to try. */
  next(): AnyAuthMethod {
    const username = this.attempt.config.user;
    for (const method of this.#methods) {
      if (this.#offered?.includes(method) === false) continue;
      if (method === 'publickey') {
        this.#key = this.#keys.shift();
        if (this.#key) return { type: 'agent', username, agent: new OneKey(this.#key, this.attempt.fail) };
      } else if (!this.#offered) break;
      else if (this.#mayUse(method)) return this.#withSecret(method, username);
    }
    if (!this.#offered) return { type: 'none', username };
    throw this.#denied(this.#offered);
  }

  get #hasPassword(): boolean {
    return this.attempt.password !== undefined && !this.#sentPassword;
  }

  /** As in Ansible, a host that refuses every key is unreachable rather than a reason to ask for a password. */
  get #mayAsk(): boolean {
    const { config, context, isJump } = this.attempt;
    const canAsk = context.shared(createPrompts).interactive && !config.flag('batchmode');
    return canAsk && (isJump || this.#needsSecondFactor);
  }

  #mayUse(method: string): boolean {
    if (this.attempt.isSuspect()) return false;
    return this.#hasPassword || (method === 'keyboard-interactive' && this.#mayAsk && !this.#askedUser);
  }

  #withSecret(method: string, username: string): AnyAuthMethod {
    this.#methods.splice(this.#methods.indexOf(method), 1);
    if (method === 'password') return { type: 'password', username, password: this.#takePassword() };
    return {
      type: 'keyboard-interactive',
      username,
      prompt: (_name, _instructions, _language, prompts, finish) =>
        this.#answer(prompts).then(finish, this.attempt.fail),
    };
  }

  #takePassword(): string {
    this.#sentPassword = true;
    return this.attempt.password ?? '';
  }

  async #answer(questions: readonly Prompt[]): Promise<string[]> {
    const { config, context, passwordPrompt } = this.attempt;
    const prompts = context.shared(createPrompts);
    const answers: string[] = [];
    for (const { prompt, echo } of questions) {
      const isForUser = prompts.interactive && !config.flag('batchmode') && !asksForPassword(prompt, passwordPrompt);
      if (this.#hasPassword && !echo && !isForUser) answers.push(this.#takePassword());
      else if (this.#mayAsk || isForUser) {
        this.#askedUser = true;
        const ask = () =>
          prompts.ask(`(${config.user}@${config.host}) ${prompt}`, { hidden: !echo, signal: context.signal });
        answers.push((await prompts.inTurn(ask)) ?? '');
      } else throw cannotConnect(DENIED, `${config.host} asks "${prompt.trim()}", and there is no answer to give`);
    }
    return answers;
  }

  #denied(offered: readonly string[]): Error {
    const { config, identities, isSuspect } = this.attempt;
    const chance = this.#sentPassword || this.#askedUser ? undefined : this.#chanceWithSsh(offered);
    if (chance) return new NeedsOpenSsh(chance);
    const notes = [...identities.notes];
    if (this.#sentPassword) notes.push('the password was refused');
    if (isSuspect()) notes.push("no password is sent because the host's key has changed");
    const hint = notes.join('; ') || 'check ansible_user and the key, or pass --ask-pass';
    return cannotConnect(DENIED, `${config.user}@${config.host}: Permission denied (${offered.join(',')}).`, hint);
  }

  #chanceWithSsh(offered: readonly string[]): string | undefined {
    const { config, identities } = this.attempt;
    if (config.flag('gssapiauthentication') && offered.includes('gssapi-with-mic')) return 'it may accept GSSAPI';
    if ((config.word('controlpath') ?? 'none') !== 'none') return 'ssh may have a connection to it open';
    if (this.#mayAsk && offered.includes('password')) return 'it wants a password from the terminal';
    return identities.beyondUs;
  }
}
