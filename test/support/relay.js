// relay.js OPTIONS: passes TCP connections on to another port of the address that they came to, as JSON OPTIONS say:
//   port, to   where it listens and where it connects
//   delayMs    the delay in each direction
//   cutsFile   JSON that maps an address to { direction: 'up' | 'down', after: bytes, seed }. Each cut is made once.
//   logFile    gets a line of JSON for each connection that has ended: { host, up, down, isCut }
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';

const { port, to, delayMs = 0, cutsFile, logFile } = JSON.parse(process.argv[2]);
const later = (work) => (delayMs > 0 ? setTimeout(work, delayMs) : work());

function forward(source, target, direction, cut, traffic) {
  const limit = cut?.direction === direction ? cut.after : Number.POSITIVE_INFINITY;
  source.on('error', () => later(() => target.destroy()));
  source.on('end', () => later(() => target.end()));
  source.on('data', (chunk) => {
    const part = chunk.subarray(0, limit - traffic[direction]);
    traffic[direction] += part.length;
    later(() => target.write(part));
    if (traffic[direction] < limit) return;
    traffic.isCut = true;
    source.destroy();
    later(() => target.destroySoon());
  });
}

const made = new Set();

function cutFor(host) {
  const cut = cutsFile && existsSync(cutsFile) ? JSON.parse(readFileSync(cutsFile, 'utf8'))[host] : undefined;
  const key = JSON.stringify([host, cut]);
  return made.has(key) ? undefined : made.add(key) && cut;
}

const options = { noDelay: true, allowHalfOpen: true };
const server = createServer(options, (client) => {
  const host = client.localAddress;
  const [cut, traffic] = [cutFor(host), { host, up: 0, down: 0, isCut: false }];
  const upstream = connect({ host, port: to, ...options });
  forward(client, upstream, 'up', cut, traffic);
  forward(upstream, client, 'down', cut, traffic);
  if (logFile) client.on('close', () => appendFileSync(logFile, `${JSON.stringify(traffic)}\n`));
});
server.listen({ port, host: '0.0.0.0', backlog: 2048 }, () => console.log('listening'));
