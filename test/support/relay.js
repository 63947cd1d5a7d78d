// relay.js OPTIONS: passes TCP connections on to another port of the address that they came to, as JSON OPTIONS say:
//   port, to   where it listens and where it connects
//   delayMs    the delay in each direction
//   cutsFile   JSON that maps an address to { direction: 'up' | 'down', after: bytes }, read for each connection
import { existsSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';

const { port, to, delayMs = 0, cutsFile } = JSON.parse(process.argv[2]);
const later = (work) => (delayMs > 0 ? setTimeout(work, delayMs) : work());

function forward(source, target, limit = Number.POSITIVE_INFINITY) {
  let left = limit;
  source.on('error', () => later(() => target.destroy()));
  source.on('end', () => later(() => target.end()));
  source.on('data', (chunk) => {
    const part = chunk.subarray(0, left);
    left -= part.length;
    later(() => target.write(part));
    if (left > 0) return;
    source.destroy();
    later(() => target.destroySoon());
  });
}

const options = { noDelay: true, allowHalfOpen: true };
const server = createServer(options, (client) => {
  const host = client.localAddress;
  const cut = cutsFile && existsSync(cutsFile) ? JSON.parse(readFileSync(cutsFile, 'utf8'))[host] : undefined;
  const upstream = connect({ host, port: to, ...options });
  forward(client, upstream, cut?.direction === 'up' ? cut.after : undefined);
  forward(upstream, client, cut?.direction === 'down' ? cut.after : undefined);
});
server.listen({ port, host: '0.0.0.0', backlog: 2048 }, () => console.log('listening'));
