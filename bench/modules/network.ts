import { createHash } from 'node:crypto';

export const packages = ['busybox', 'curl', 'git'];

export const setup = `
  mkdir -p /srv/www && head -c 100000 /dev/zero >/srv/www/file && touch -d 2020-01-01 /srv/www/file
  busybox httpd -p 127.0.0.1:8089 -h /srv/www
  git init -qb main /srv/origin && cd /srv/origin && cp /srv/www/file . && git add .
  git -c user.name=Bench -c user.email=bench@example.test commit -qm first`;

const url = 'http://127.0.0.1:8089/file';
const checksum = `sha256:${createHash('sha256').update(Buffer.alloc(100_000)).digest('hex')}`;

export const steps = [
  { module: 'get_url', args: { url, dest: '/srv/download' }, undo: 'rm -f /srv/download' },
  { module: 'get_url', label: 'get_url, with a checksum', args: { url, dest: '/srv/download', checksum } },
  { module: 'uri', args: { url } },
  { module: 'git', args: { repo: '/srv/origin', dest: '/srv/checkout' }, undo: 'rm -rf /srv/checkout' },
  { module: 'wait_for', args: { port: 8089 } },
];
