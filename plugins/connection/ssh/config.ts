import { isIPv6, SocketAddress } from 'node:net';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { glob, ownAccount } from 'fettle/internal';
import type { ConnectContext, Controller } from 'fettle/plugin';
import { NeedsOpenSsh } from './errors.ts';
import { FileCache } from './file-cache.ts';
import { type Directive, directive, matchesList, parseDirective, type SshArguments } from './syntax.ts';

const SYSTEM_FOLDER = '/etc/ssh';
const DEEPEST_INCLUDE = 16;
const HIGHEST_PORT = 65535;
const WRITABLE_BY_OTHERS = 0o022;
const CUMULATIVE = new Set(['identityfile', 'sendenv']);
const RENAMED: Record<string, string> = {
  challengeresponseauthentication: 'kbdinteractiveauthentication',
  pubkeyacceptedkeytypes: 'pubkeyacceptedalgorithms',
};

interface ConfigFile {
  readonly directives: readonly Directive[];
  readonly isSafe: boolean;
}

/** Who runs fettle. Like ssh, it takes the home folder from the account and not from $HOME. */
function localSide({ settings: { config } }: Controller) {
  const { USER: username = 'root', HOME: homedir = '/' } = config.env;
  const account = ownAccount() ?? { username, homedir, uid: process.getuid?.() };
  const files = new FileCache<ConfigFile>((text, _path, { mode, uid }) => ({
    directives: text.split('\n').flatMap((line) => parseDirective(line) ?? []),
    isSafe: (mode & WRITABLE_BY_OTHERS) === 0 && (uid === 0 || uid === account.uid),
  }));
  return { user: account.username, home: account.homedir, uid: account.uid, env: config.env, cwd: config.cwd, files };
}

/** What ssh's arguments and configuration files say about one host. The first value given for an option counts. */
export class SshConfig {
  readonly values = new Map<string, Directive>();
  readonly local: ReturnType<typeof localSide>;
  readonly configFile?: string;
  readonly alias: string;
  #isFinalPass = false;
  #wantsFinalPass = false;

  /** Throws NeedsOpenSsh for what only ssh can work out. */
  constructor(
    destination: string,
    { directives, configFile }: Omit<SshArguments, 'operands'>,
    context: ConnectContext,
  ) {
    this.local = context.shared(localSide);
    this.configFile = configFile;
    const at = destination.lastIndexOf('@');
    this.alias = destination.slice(at + 1);
    for (const given of directives) this.#set(given);
    if (at > 0) this.#set(directive('user', destination.slice(0, at)));
    this.#readFiles();
    if (!this.#wantsFinalPass) return;
    this.values.set('hostname', directive('hostname', this.host.replaceAll('%', '%%')));
    this.#isFinalPass = true;
    this.#readFiles();
  }

  get host(): string {
    const name = this.word('hostname')?.replace(/%([h%])/g, (_, token) => (token === 'h' ? this.alias : '%'));
    const host = name ?? this.alias;
    // The zone of an IPv6 address is the name of an interface.
    if (host.includes('%')) return host;
    // An address is in known_hosts in its shortest form.
    const isAddress = host.includes(':') && isIPv6(host);
    return isAddress ? new SocketAddress({ address: host, family: 'ipv6' }).address : host.toLowerCase();
  }

  get user(): string {
    return this.word('user') ?? this.local.user;
  }

  get port(): number {
    const port = this.integer('port') ?? 22;
    if (port < 1 || port > HIGHEST_PORT) throw new NeedsOpenSsh(`its configuration sets port to ${port}`);
    return port;
  }

  words(name: string): readonly string[] | undefined {
    return this.values.get(name)?.words;
  }

  word(name: string): string | undefined {
    return this.words(name)?.[0];
  }

  flag(name: string): boolean | undefined {
    return this.#checked(name, /^(yes|true|no|false)$/i, (word) => /^[yt]/i.test(word));
  }

  integer(name: string): number | undefined {
    return this.#checked(name, /^\d+$/, Number);
  }

  /** A proxy option, unless it is "none". */
  proxy(name: 'proxyjump' | 'proxycommand'): string | undefined {
    const text = name === 'proxyjump' ? this.word(name) : this.values.get(name)?.text;
    return text?.toLowerCase() === 'none' ? undefined : text;
  }

  /** Fills in tokens such as %h. */
  expand(text: string): string {
    return text.replace(/%(.?)/g, (token, letter: string) => {
      const value = this.#token(letter);
      if (value === undefined) throw new NeedsOpenSsh(`its configuration uses ${token}`);
      return String(value);
    });
  }

  /** Fills in `~`, tokens and `${NAME}`. */
  path(text: string): string {
    if (/^~[^/]/.test(text)) throw new NeedsOpenSsh(`its configuration uses ${text}`);
    const expanded = this.expand(text.replace(/^~/, '%d')).replace(
      /\$\{(\w+)\}/g,
      (_, name) => this.local.env[name] ?? '',
    );
    return resolve(this.local.cwd, expanded);
  }

  #token(letter: string): string | number | undefined {
    if (letter === 'l' || letter === 'L') return letter === 'l' ? hostname() : hostname().split('.')[0];
    const { alias, host, port, user, local } = this;
    const k = this.word('hostkeyalias') ?? alias;
    return { '%': '%', d: local.home, h: host, i: local.uid, k, n: alias, p: port, r: user, u: local.user }[letter];
  }

  #checked<T>(name: string, form: RegExp, convert: (word: string) => T): T | undefined {
    const word = this.word(name);
    if (word === undefined) return undefined;
    if (!form.test(word)) throw new NeedsOpenSsh(`its configuration sets ${name} to ${word}`);
    return convert(word);
  }

  #set(given: Directive): void {
    const name = RENAMED[given.name] ?? given.name;
    if (given.words.length === 0) throw new NeedsOpenSsh(`its configuration gives ${name} no value`);
    if (name === 'proxycommand' && this.word('proxyjump')?.toLowerCase() === 'none') {
      throw new NeedsOpenSsh('not every ssh lets "ProxyJump none" turn off a later ProxyCommand');
    }
    const known = this.values.get(name);
    const hasRival =
      /^proxy(jump|command)$/.test(name) && (this.values.has('proxyjump') || this.values.has('proxycommand'));
    if (known && CUMULATIVE.has(name)) {
      this.values.set(name, { ...known, words: [...new Set([...known.words, ...given.words])] });
    } else if (!known && !hasRival) this.values.set(name, given);
  }

  #readFiles(): void {
    const userFolder = join(this.local.home, '.ssh');
    if (this.configFile === undefined) {
      this.#read(join(userFolder, 'config'), userFolder, 0, true);
      this.#read(join(SYSTEM_FOLDER, 'ssh_config'), SYSTEM_FOLDER, 0, false);
    } else if (this.configFile !== 'none' && this.configFile !== '/dev/null') {
      const found = this.#read(this.path(this.configFile.replaceAll('%', '%%')), userFolder, 0, false);
      if (!found) throw new NeedsOpenSsh(`${this.configFile} cannot be read`);
    }
  }

  #read(path: string, folder: string, depth: number, mustBeSafe: boolean): boolean {
    const file = this.local.files.get(path);
    if (!file) return false;
    if (mustBeSafe && !file.isSafe) throw new NeedsOpenSsh(`others can write to ${path}`);
    if (depth > DEEPEST_INCLUDE) throw new NeedsOpenSsh(`${path} includes itself`);
    let applies = true;
    for (const line of file.directives) {
      if (line.name === 'host') applies = matchesList(this.#isFinalPass ? this.host : this.alias, line.words);
      else if (line.name === 'match') applies = this.#matches(line.words);
      else if (applies && line.name === 'include') this.#include(line.words, folder, depth);
      else if (applies) this.#set(line);
    }
    return true;
  }

  #include(patterns: readonly string[], folder: string, depth: number): void {
    for (const pattern of patterns) {
      const paths = glob(this.path(/^[~/%$]/.test(pattern) ? pattern : join(folder, pattern)));
      for (const path of paths.toSorted()) this.#read(path, folder, depth + 1, true);
    }
  }

  #matches(criteria: readonly string[]): boolean {
    const rest = criteria.flatMap((word) => /^(!?\w+)=(.+)$/.exec(word)?.slice(1) ?? word);
    let all = true;
    for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
      const name = word.replace(/^!/, '').toLowerCase();
      const argument = ['all', 'final', 'canonical'].includes(name) ? '' : (rest.shift() ?? '');
      if (name === 'final') this.#wantsFinalPass = true;
      // As in ssh, a command is not run once the line has failed to match.
      if (all) all = this.#meets(name, argument) !== word.startsWith('!');
    }
    return all;
  }

  #meets(criterion: string, patterns: string): boolean {
    if (criterion === 'all') return true;
    if (criterion === 'final' || criterion === 'canonical') return this.#isFinalPass;
    if (criterion === 'user') return matchesList(this.user, patterns.split(','));
    if (criterion === 'localuser') return matchesList(this.local.user, patterns.split(','));
    if (criterion !== 'host' && criterion !== 'originalhost') {
      throw new NeedsOpenSsh(`its configuration has Match ${criterion}`);
    }
    const name = criterion === 'host' ? this.host : this.alias;
    return matchesList(name.toLowerCase(), patterns.toLowerCase().split(','));
  }
}
