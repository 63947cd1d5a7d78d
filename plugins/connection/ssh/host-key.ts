import { type ConnectContext, messageOf } from 'fettle/plugin';
import { allowedAlgorithms, keyTypeOf } from './algorithms.ts';
import type { SshConfig } from './config.ts';
import { cannotConnect, NeedsOpenSsh } from './errors.ts';
import { createKnownHostsCache, KnownHosts, type KnownKey } from './known-hosts.ts';
import { createPrompts } from './prompts.ts';
import { fingerprint, isShortRsa, typeOfKey } from './wire-format.ts';

const STRICTNESS: Record<string, 'yes' | 'ask' | 'accept-new' | 'no'> = {
  yes: 'yes',
  true: 'yes',
  ask: 'ask',
  'accept-new': 'accept-new',
  no: 'no',
  off: 'no',
  false: 'no',
};

/** The host is known by another type of key than it was asked for. The next handshake will ask for that. */
export class AskForKnownType extends Error {}

const refusal = (code: string, reason: string, hint?: string) =>
  cannotConnect(code, `Host key verification failed: ${reason}`, hint);

/** Decides whether to trust one host's key, as ssh would. */
export class HostKeyCheck {
  /** The key differs from the known one and checking is off. As in ssh, it then gets no password and no agent. */
  isSuspect = false;
  readonly #name: string;
  readonly #userFiles: string[];
  readonly #files: string[];
  readonly #strictness: (typeof STRICTNESS)[string];
  #knownTypes?: string[];

  constructor(
    private readonly config: SshConfig,
    private readonly context: ConnectContext,
  ) {
    const { host, port } = config;
    this.#name = config.word('hostkeyalias')?.toLowerCase() ?? (port === 22 ? host : `[${host}]:${port}`);
    const paths = (option: string, usual: string) =>
      (config.words(option) ?? [usual, `${usual}2`]).filter((path) => path !== 'none').map((path) => config.path(path));
    this.#userFiles = paths('userknownhostsfile', '~/.ssh/known_hosts');
    this.#files = [...this.#userFiles, ...paths('globalknownhostsfile', '/etc/ssh/ssh_known_hosts')];
    const word = config.word('stricthostkeychecking')?.toLowerCase() ?? 'ask';
    const strictness = STRICTNESS[word];
    if (!strictness) throw new NeedsOpenSsh(`its configuration sets stricthostkeychecking to ${word}`);
    this.#strictness = strictness;
  }

  /** In the order to offer them: the server uses the first that it has a key for. */
  algorithms() {
    const known = this.#known();
    if ([this.#name, this.config.host].some((name) => known.hasAuthorityFor(name))) {
      throw new NeedsOpenSsh('known_hosts has a certificate authority for it');
    }
    const types = this.#knownTypes ?? known.likelyTypes(this.#name);
    const rank = (algorithm: string) => Number(!types.includes(keyTypeOf(algorithm)));
    return allowedAlgorithms(this.config, 'hostkeyalgorithms').sort((a, b) => rank(a) - rank(b));
  }

  /** Throws if the key is refused. It gives a promise only when it has to ask the user. */
  verify(key: Buffer): void | Promise<void> {
    if (isShortRsa(key, this.config.integer('requiredrsasize'))) {
      throw refusal('host-key-weak', 'its RSA key is too short');
    }
    const known = this.#known();
    const revoked = known.revocationOf(key);
    if (revoked) throw refusal('host-key-revoked', `the key of ${this.#name} is revoked in ${revoked.place}`);
    if (known.has(this.#name, key) || this.#isExemptLoopback()) return;
    const others = known.keysOf(this.#name);
    if (others.length > 0) return this.#changed(key, others);
    // ssh also accepts a key that is known without the port.
    if (!this.config.word('hostkeyalias') && known.has(this.config.host, key)) return;
    if (this.#strictness === 'no' || this.#strictness === 'accept-new') return this.#remember(key);
    const prompts = this.context.shared(createPrompts);
    if (this.#strictness === 'yes' || !prompts.interactive || this.config.flag('batchmode')) throw this.#unknown(key);
    return prompts.inTurn(() => this.#ask(key));
  }

  #known(): KnownHosts {
    return new KnownHosts(this.context.shared(createKnownHostsCache), this.#files);
  }

  #isExemptLoopback(): boolean {
    const exempt = this.config.flag('nohostauthenticationforlocalhost') && !this.config.word('hostkeyalias');
    return Boolean(exempt) && /^(localhost|::1|127(\.\d+){3})$/.test(this.config.host);
  }

  #changed(key: Buffer, others: readonly KnownKey[]): void {
    const sameType = others.find(({ type }) => type === typeOfKey(key));
    if (!sameType && !this.#knownTypes) {
      this.#knownTypes = others.map(({ type }) => type);
      throw new AskForKnownType();
    }
    const summary = `the key of ${this.#name} has changed: it is now ${fingerprint(key)}, unlike ${(sameType ?? others[0])?.place}`;
    if (this.#strictness !== 'no') {
      const hint = `someone may be intercepting the connection; if the host was rebuilt, run ssh-keygen -R '${this.#name}'`;
      throw refusal('host-key-changed', summary, hint);
    }
    this.isSuspect = true;
    this.context.controller.log(3, summary, this.config.alias);
  }

  #unknown(key: Buffer): Error {
    return refusal(
      'host-key-unknown',
      `${this.#name} is not in known_hosts; its ${typeOfKey(key)} key is ${fingerprint(key)}`,
      "connect once with ssh to record it, or trust new hosts with --ssh-common-args '-o StrictHostKeyChecking=accept-new'",
    );
  }

  async #ask(key: Buffer): Promise<void> {
    if (this.#known().has(this.#name, key)) return;
    const question = `The authenticity of host '${this.#name}' can't be established.
${typeOfKey(key)} key fingerprint is ${fingerprint(key)}.
Are you sure you want to continue connecting (yes/no/[fingerprint])? `;
    const answer = (await this.context.shared(createPrompts).ask(question, { signal: this.context.signal }))?.trim();
    if (answer?.toLowerCase() !== 'yes' && answer !== fingerprint(key)) throw this.#unknown(key);
    this.#remember(key);
  }

  #remember(key: Buffer): void {
    const [path] = this.#userFiles;
    if (!path || path === '/dev/null') return;
    try {
      this.#known().remember(path, this.#name, key, this.config.flag('hashknownhosts') ?? false);
    } catch (error) {
      const summary = `cannot record host keys in ${path}: ${messageOf(error)}`;
      this.context.controller.report({ severity: 'warning', code: 'known-hosts-unwritable', summary });
    }
  }
}
