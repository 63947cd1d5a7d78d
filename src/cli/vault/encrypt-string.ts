import { usageError } from '../frame/usage-error.ts';
import { PRIVATE_MODE, STANDARD_STREAM, type Vault } from './vault.ts';

interface StringFlags {
  readonly names?: readonly string[];
  readonly stdinName?: string;
  readonly prompt?: boolean;
  readonly showInput?: boolean;
  readonly output?: string;
}

type Named = { readonly name?: string; readonly plaintext: Buffer };

const INDENT = ' '.repeat(10);

export async function encryptString(vault: Vault, operands: string[], flags: StringFlags): Promise<void> {
  const { names = [], stdinName, prompt, output = STANDARD_STREAM } = flags;
  const readsInput =
    operands.includes(STANDARD_STREAM) || stdinName !== undefined || (!prompt && operands.length === 0);
  if (prompt && readsInput) throw usageError('--prompt cannot be used while reading standard input');
  const password = await vault.newPassword();

  const strings = operands.filter((operand) => operand !== STANDARD_STREAM);
  const values: Named[] = strings.map((text, index) => ({ name: names[index], plaintext: Buffer.from(text) }));
  if (readsInput) values.unshift({ name: stdinName, plaintext: await vault.read(STANDARD_STREAM) });
  if (prompt) values.unshift(await ask(vault, flags));
  if (values.some(({ plaintext }) => plaintext.length === 0)) throw usageError('there is nothing to encrypt');

  const entries = values.map(({ name, plaintext }) => {
    const lines = vault.seal(plaintext, password).replace(/^(?=.)/gm, INDENT);
    return `${name ? `${name}: ` : ''}!vault |\n${lines}`;
  });
  vault.confirm('Encryption successful');
  vault.write(output, entries.join(''), PRIVATE_MODE);
}

async function ask({ io: { terminal } }: Vault, { names, showInput }: StringFlags): Promise<Named> {
  const name = names?.[0] ?? (await terminal.ask('Variable name (enter for no name): '));
  const text = await terminal.ask(showInput ? 'String to encrypt: ' : 'String to encrypt (hidden): ', {
    hidden: !showInput,
  });
  return { name, plaintext: Buffer.from(text ?? '') };
}
