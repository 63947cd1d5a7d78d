// warm-up-server.js HOST_KEY_FILE: an SSH server on standard input and output, for a ProxyCommand. It listens on no
// port, so only the process that started it can reach it. See warm-code-cache.js.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Duplex } from 'node:stream';
import ssh2 from 'ssh2';

function execute(accept, _reject, { command }) {
  const channel = accept();
  const child = spawn('/bin/sh', ['-c', command]).on('close', () => channel.end());
  channel.pipe(child.stdin);
  child.stdout.pipe(channel, { end: false });
  child.stderr.pipe(channel.stderr, { end: false });
}

const server = new ssh2.Server({ hostKeys: [readFileSync(process.argv[2])] }, (client) => {
  client.on('authentication', (attempt) => attempt.accept());
  client.on('session', (accept) => accept().on('exec', execute));
  client.on('close', () => process.exit());
});
server.injectSocket(Duplex.from({ readable: process.stdin, writable: process.stdout }));
