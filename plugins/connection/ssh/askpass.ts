import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { type ConnectContext, sh } from 'fettle/plugin';
import { askerHas } from './asker.ts';
import { asksForPassword, type SshDestination } from './destination.ts';
import { createPrompts } from './prompts.ts';

/** An option that the ssh for the destination is always given. */
export const ONE_PROMPT = 'NumberOfPasswordPrompts=1';

/** Sends its ssh's id and prompt to the socket and prints the answer. No answer is a failure, which makes ssh give up. */
const CLIENT = `
const [path, prompt] = process.argv.slice(1);
process.exitCode = 1;
require('net').connect(path).on('data', () => { process.exitCode = 0; }).end(prompt).pipe(process.stdout);`;

const isQuestion = (prompt: string) => /\(yes\/no/.test(prompt);

/**
 * Answers ssh's questions over a socket in a private folder, so that a password is in no argv, environment or file.
 * What it cannot answer goes to the terminal.
 */
export async function serveAskpass(folder: string, destination: SshDestination, context: ConnectContext) {
  const socketPath = join(folder, 'ask');
  const program = join(folder, 'askpass');
  // The variable is for the single executable, which would otherwise run fettle.
  const code = sh`#!/bin/sh
${askerHas(ONE_PROMPT)} && id=$PPID || id=jump
FETTLE_AS_NODE=1 exec ${process.execPath} -e ${CLIENT} ${socketPath} "$id $1"`;
  writeFileSync(program, code.text, { mode: 0o700 });
  const gotPassword = new Set<string>();
  const answer = async (message: string) => {
    const [, asker = '', prompt = ''] = /^(\d+|jump) (.*)$/s.exec(message) ?? [];
    if (destination.passphrase && /^Enter passphrase/.test(prompt)) return destination.passphrase;
    const isForPassword = !isQuestion(prompt) && asksForPassword(prompt, destination.passwordPrompt);
    if (!destination.password || !isForPassword || asker === 'jump') return askUser(prompt, destination, context);
    // ssh would try a refused password again by another method.
    if (gotPassword.has(asker)) return undefined;
    gotPassword.add(asker);
    return destination.password;
  };
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const chunks: Buffer[] = [];
    const reply = (text?: string) => socket.end(text === undefined ? '' : `${text}\n`);
    socket.on('error', () => {}).on('data', (chunk) => chunks.push(chunk));
    socket.on('end', () => answer(Buffer.concat(chunks).toString()).then(reply, () => reply()));
  });
  await once(server.listen(socketPath).unref(), 'listening');
  // ssh before 8.4 uses the program only when DISPLAY is set.
  const display = context.controller.settings.config.env.DISPLAY ?? 'none';
  return { env: { SSH_ASKPASS: program, SSH_ASKPASS_REQUIRE: 'force', DISPLAY: display }, close: () => server.close() };
}

/** Before 8.5, ssh passes a server's own prompt on unmarked, so a server could ask for a passphrase in ssh's words. */
function marksServersPrompts({ program }: SshDestination, { controller }: ConnectContext): Promise<boolean> {
  const { cwd, env } = controller.settings.config;
  return new Promise((resolve) =>
    execFile(program, ['-V'], { cwd, env }, (_error, _stdout, stderr) =>
      resolve(/^OpenSSH_(8\.[5-9]|9\.|\d\d)/.test(stderr)),
    ),
  );
}

async function askUser(
  prompt: string,
  destination: SshDestination,
  context: ConnectContext,
): Promise<string | undefined> {
  const prompts = context.shared(createPrompts);
  if (!prompts.interactive) return isQuestion(prompt) ? 'no' : undefined;
  const path = /^Enter passphrase for key '(.*)': $/.exec(prompt)?.[1];
  const isFromSsh = path && (await marksServersPrompts(destination, context));
  const key = isFromSsh && (await (await import('./identities.ts')).unlockForSsh(path, context));
  if (key) return key.passphrase;
  const { signal } = context;
  return prompts.inTurn(() => prompts.ask(prompt, { hidden: !isQuestion(prompt), signal }));
}
