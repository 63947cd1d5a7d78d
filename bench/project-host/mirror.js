// mirror.js PORT LISTS PACKAGES: a proxy that answers apt from a folder of package lists and a folder of .deb files.
import { createReadStream, readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';

const [port, lists, packages] = process.argv.slice(2);

/** apt names a list after its address. It names a package as the mirror does, but with the version's epoch. */
function fileFor(url) {
  const name = decodeURIComponent(url.replace('http://', ''));
  if (!name.includes('/pool/')) return join(lists, name.replace(/\/+/g, '_'));
  const found = readdirSync(packages).find((file) => file.replace(/_\d+%3a/, '_') === basename(name));
  return found && join(packages, found);
}

function answer(request, response) {
  const file = fileFor(request.url);
  const status = file && statSync(file, { throwIfNoEntry: false });
  if (!status) return response.writeHead(404, { 'content-length': 0 }).end();
  const modified = status.mtime.toUTCString();
  if (request.headers['if-modified-since'] === modified) return response.writeHead(304).end();
  createReadStream(file).pipe(response.writeHead(200, { 'content-length': status.size, 'last-modified': modified }));
}

createServer(answer).listen(Number(port), '127.0.0.1', () => console.log('listening'));
