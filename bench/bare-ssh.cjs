// bare-ssh.cjs OPTIONS: the floor. It logs in to each host with ssh2, starts a shell and has it echo some lines, one
// after another. JSON OPTIONS: addresses, port, key (a file), command, roundTrips (for each host), atOnce.
const { once } = require('node:events');
const { readFileSync } = require('node:fs');
const { promisify } = require('node:util');
const Client = require('ssh2/lib/client.js');

const { addresses, port, key, command, roundTrips, atOnce } = JSON.parse(process.argv[2]);
const privateKey = readFileSync(key);
const algorithms = { kex: ['ecdh-sha2-nistp256'], cipher: ['aes128-gcm@openssh.com'] };

async function visit(host) {
  const client = new Client().connect({ host, port, username: 'deploy', privateKey, algorithms }).setNoDelay(true);
  await once(client, 'ready');
  const shell = await promisify(client.exec).call(client, command);
  for (let trip = 0; trip < roundTrips; trip++) {
    shell.write('echo\n');
    await once(shell, 'data');
  }
  client.destroy();
}

const queue = addresses.values();
async function work() {
  for (const address of queue) await visit(address);
}
void Promise.all(Array.from({ length: atOnce }, work));
