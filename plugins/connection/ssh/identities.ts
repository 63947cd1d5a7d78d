import { existsSync } from 'node:fs';
import type { ConnectContext } from 'fettle/plugin';
import type { ParsedKey, SigningRequestOptions } from 'ssh2';
import { OpenSSHAgent } from 'ssh2/lib/agent.js';
import { agentKeys, agentPath } from './agent.ts';
import type { SshConfig } from './config.ts';
import { cannotConnect, DENIED, NeedsOpenSsh } from './errors.ts';
import { FileCache } from './file-cache.ts';
import { KeyFile, parsed } from './key-file.ts';
import { createPrompts } from './prompts.ts';
import { isShortRsa, typeOfKey } from './wire-format.ts';

export interface Credentials {
  readonly password?: string;
  readonly passwordPrompt?: string;
  readonly privateKey?: string;
  readonly passphrase?: string;
}

export interface Identity {
  readonly publicKey: ParsedKey;
  /** Signing asks nobody, so there is no need to ask the server first whether it wants the key. */
  readonly signsFreely: boolean;
  /** Undefined when it cannot. */
  sign(data: Buffer, options: SigningRequestOptions): Promise<Buffer | undefined>;
}

export interface Identities {
  readonly usable: readonly Identity[];
  /** Why the ssh program might log in if these fail. */
  readonly beyondUs?: string;
  /** Why keys were passed over, for the error. */
  readonly notes: readonly string[];
}

const USUAL_FILES = ['rsa', 'ecdsa', 'ecdsa_sk', 'ed25519', 'ed25519_sk'].map((type) => `~/.ssh/id_${type}`);
const READABLE_BY_OTHERS = 0o077;
const PASSPHRASE_ATTEMPTS = 3;

const createKeyCache = () => ({
  files: new FileCache(
    (text, path, { mode, uid }) =>
      new KeyFile(text, path, uid === process.getuid?.() && (mode & READABLE_BY_OTHERS) !== 0),
  ),
  texts: new Map<string, KeyFile>(),
});

/** The keys to log in with, in order: those that were asked for by name, the agent's, and the usual files. */
export async function findIdentities(config: SshConfig, given: Credentials, context: ConnectContext) {
  const notes: string[] = [];
  const named = config.words('identityfile')?.filter((path) => path !== 'none');
  const files = keyFiles(named ?? USUAL_FILES, config, context, named ? notes : []);
  if (given.privateKey) files.unshift(keyFromText(given.privateKey, context));
  const unreadable = files.find(({ publicKey }) => !publicKey);
  if (unreadable && named) throw new NeedsOpenSsh(`only ssh can use the key ${unreadable.name}`);

  const agent = await agentIdentities(config, context);
  const fromFiles = files.flatMap((file) => {
    const needsAgent = !file.canSign || file.isExposed;
    const inAgent = needsAgent && agent.usable.find(({ publicKey }) => isSameKey(publicKey, file.publicKey));
    return inAgent || (fromFile(file, given, config, context, notes) ?? []);
  });
  const others = config.flag('identitiesonly') ? [] : agent.usable;
  const all = named || given.privateKey ? [...fromFiles, ...others] : [...others, ...fromFiles];
  const usable = all
    .filter(({ publicKey }, index) => all.findIndex((other) => isSameKey(publicKey, other.publicKey)) === index)
    .filter(({ publicKey }) => !isShortRsa(publicKey.getPublicSSH(), config.integer('requiredrsasize')));
  const foreign = agent.hasOthers ? 'a key in the agent' : unreadable?.name;
  return { usable, notes, beyondUs: foreign && `only ssh can use ${foreign}` } satisfies Identities;
}

const isSameKey = (key: ParsedKey, other?: ParsedKey) => other?.getPublicSSH().equals(key.getPublicSSH());

async function agentIdentities(config: SshConfig, { signal }: ConnectContext) {
  const path = agentPath(config);
  if (!path) return { usable: [], hasOthers: false };
  const keys = await agentKeys(path, signal);
  if (keys.some((key) => typeOfKey(key).includes('-cert-'))) throw new NeedsOpenSsh('the agent holds a certificate');
  const usable = keys.flatMap((key) => fromAgent(path, key) ?? []);
  return { usable, hasOthers: usable.length < keys.length };
}

function keyFiles(names: readonly string[], config: SshConfig, context: ConnectContext, notes: string[]): KeyFile[] {
  return names.flatMap((name) => {
    const path = config.path(name);
    const { files } = context.shared(createKeyCache);
    const file = files.get(path) ?? files.get(`${path}.pub`);
    if (!file) notes.push(`${path} cannot be read`);
    else if (existsSync(`${path}-cert.pub`)) throw new NeedsOpenSsh(`the key ${path} has a certificate`);
    return file ?? [];
  });
}

function keyFromText(text: string, context: ConnectContext): KeyFile {
  const { texts } = context.shared(createKeyCache);
  const file = texts.get(text) ?? new KeyFile(text, 'ansible_private_key');
  if (!file.publicKey) throw cannotConnect(DENIED, "ansible_private_key is not a private key in OpenSSH's format");
  texts.set(text, file);
  return file;
}

function fromAgent(path: string, key: Buffer): Identity | undefined {
  const publicKey = parsed(key);
  if (!publicKey) return undefined;
  const sign: Identity['sign'] = (data, options) =>
    new Promise((resolve) =>
      new OpenSSHAgent(path).sign(publicKey, data, options, (_, signature) => resolve(signature)),
    );
  return { publicKey, signsFreely: false, sign };
}

function fromFile(file: KeyFile, given: Credentials, config: SshConfig, context: ConnectContext, notes: string[]) {
  const { publicKey } = file;
  if (!publicKey || !(file.canSign || file.isEncrypted)) return undefined;
  if (file.isExposed) {
    notes.push(`${file.name} is not used because other users can read it (chmod 600 it)`);
    return undefined;
  }
  const sign: Identity['sign'] = async (data, { hash }) => {
    if (!file.unlock(given.passphrase)) {
      if (config.flag('usekeychain')) throw new NeedsOpenSsh(`the passphrase of ${file.name} may be in the keychain`);
      if (!config.flag('batchmode')) await askToUnlock(file, context);
    }
    if (!file.canSign) notes.push(`${file.name} needs its passphrase (add the key to ssh-agent)`);
    return file.sign(data, hash);
  };
  return { publicKey, signsFreely: file.canSign, sign };
}

/** Asks once for all hosts, and only when a server has said that it would accept the key. */
async function askToUnlock(file: KeyFile, { shared, signal }: ConnectContext): Promise<void> {
  const prompts = shared(createPrompts);
  if (!prompts.interactive) return;
  await prompts.inTurn(async () => {
    for (let attempt = 1; !file.canSign && !file.isGivenUp; attempt++) {
      const passphrase = await prompts.ask(`Enter passphrase for key '${file.name}': `, { hidden: true, signal });
      file.isGivenUp = !file.unlock(passphrase) && (!passphrase || attempt === PASSPHRASE_ATTEMPTS);
    }
  });
}

/** For the ssh program, which would ask again for each host. Undefined for a key that only ssh can read. */
export async function unlockForSsh(path: string, context: ConnectContext): Promise<KeyFile | undefined> {
  const file = context.shared(createKeyCache).files.get(path);
  if (!file?.publicKey || !file.isEncrypted) return undefined;
  await askToUnlock(file, context);
  return file;
}
