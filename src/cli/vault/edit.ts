import { spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { shellSplit } from '../../formats/shlex.ts';
import { readWhole } from '../../machine/file-system.ts';
import { isTerminal } from '../display/writer.ts';
import { usageError } from '../frame/usage-error.ts';
import { PRIVATE_MODE, placeOf, type Vault } from './vault.ts';

export async function create(vault: Vault, [path = '']: string[], { skipTtyCheck }: { skipTtyCheck?: boolean }) {
  if (!skipTtyCheck && !isTerminal('stdout')) {
    throw usageError('there is no terminal for the editor', '--skip-tty-check opens it anyway');
  }
  if (existsSync(path)) throw new FettleError({ code: 'file-exists', summary: `${path} exists`, hint: 'use "edit"' });
  const password = await vault.newPassword();
  mkdirSync(dirname(path), { recursive: true });
  vault.write(path, vault.seal(await runEditor(vault, path, Buffer.alloc(0)), password), PRIVATE_MODE);
}

export async function edit(vault: Vault, paths: string[]): Promise<void> {
  const keyring = await vault.keyring();
  const chosen = vault.settings.vaultEncryptIdentity ? vault.choose(keyring) : undefined;
  for (const path of paths) {
    const stored = readWhole(path);
    const opened = keyring.open(stored, placeOf(path));
    const edited = await runEditor(vault, path, opened.plaintext);
    const password = chosen ?? opened;
    if (edited.equals(opened.plaintext) && password.password.equals(opened.password)) continue;
    save(vault, path, stored, vault.seal(edited, password));
  }
}

function save(vault: Vault, path: string, original: Buffer, sealed: string): void {
  const isUntouched = !existsSync(path) || readFileSync(path).equals(original);
  const target = isUntouched ? path : `${path}.edited-${process.pid}`;
  vault.write(target, sealed);
  if (isUntouched) return;
  const summary = `${path} changed while it was being edited, so your version is in ${target}`;
  throw new FettleError({ code: 'edit-conflict', summary });
}

/** The plaintext lies in a private folder, which also takes the editor's swap files, until the editor ends. */
async function runEditor({ settings, io }: Vault, path: string, plaintext: Buffer): Promise<Buffer> {
  const { signal } = io;
  const folder = mkdtempSync(join(tmpdir(), 'fettle-vault-'));
  const erase = () => eraseFolder(folder);
  process.once('exit', erase);
  try {
    const file = join(folder, basename(path));
    writeFileSync(file, plaintext, { mode: PRIVATE_MODE });
    io.display.flush();
    await waitForEditor([...shellSplit(settings.editor || 'vi'), file], signal);
    return readFileSync(file);
  } finally {
    process.off('exit', erase);
    erase();
  }
}

/** An editor's exit status is no guide to whether the file was saved, so only a signal discards the edit. */
function waitForEditor([editor = '', ...args]: string[], signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const fail = (summary: string) =>
      reject(new FettleError({ code: 'editor-failed', summary, hint: 'nothing was saved' }));
    spawn(editor, args, { stdio: 'inherit', signal })
      .on('error', (error) => signal.aborted || fail(`cannot run the editor: ${error.message}`))
      .on('close', (_, ending) => (ending || signal.aborted ? fail('the editor was interrupted') : resolve()));
  });
}

function eraseFolder(folder: string): void {
  try {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const file = join(folder, entry.name);
      if (entry.isFile()) writeFileSync(file, Buffer.alloc(statSync(file).size), { flag: 'r+', flush: true });
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
