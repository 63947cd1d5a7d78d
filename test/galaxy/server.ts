// A small Galaxy server on loopback: version 1 of the API for roles, and version 3 for collections.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar';

const PAGE_SIZE = 2;
const sha256 = (data) => createHash('sha256').update(data).digest('hex');

/** Each entry is a file's text, or the fields of a tar header. */
export function tarball(entries) {
  const blocks = Object.entries(entries).flatMap(([path, entry]) => {
    const body = Buffer.from(typeof entry === 'string' ? entry : '');
    const fields = { path, type: 'File', mode: 0o644, size: body.length, mtime: new Date(0) };
    const header = new Header(typeof entry === 'string' ? fields : { ...fields, ...entry });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

export function collectionTarball(fullName, version, dependencies = {}, altered = {}) {
  const [namespace, name] = fullName.split('.');
  const describe = (name, text) => ({
    name,
    ftype: 'file',
    chksum_type: 'sha256',
    chksum_sha256: sha256(text),
    format: 1,
  });
  const listing = JSON.stringify({ files: [describe('README.md', version)], format: 1 });
  const info = { namespace, name, version, dependencies };
  const manifest = JSON.stringify({
    collection_info: info,
    file_manifest_file: describe('FILES.json', listing),
    format: 1,
  });
  return tarball({ 'MANIFEST.json': manifest, 'FILES.json': listing, 'README.md': version, ...altered });
}

/**
 * `collections` maps names to versions to dependencies, and `roles` maps names to versions to files. `intercept` may
 * answer a request first. Gives { url, requests, stop }.
 */
export async function startGalaxy({ collections = {}, roles = {}, token = undefined, intercept = undefined }) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    if (intercept?.(request, response)) return;
    if (token && request.headers.authorization !== `Token ${token}`) return response.writeHead(401).end('{}');
    const reply = answer(new URL(request.url, `http://${request.headers.host}`), collections, roles);
    response.writeHead(reply ? 200 : 404).end(Buffer.isBuffer(reply) ? reply : JSON.stringify(reply ?? {}));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, requests, stop: () => void server.close() };
}

function answer(url, collections, roles) {
  const [, top, api, kind, ...rest] = url.pathname.replace(/\/$/, '').split('/');
  if (top === 'download') {
    const version = kind.replace('.tar.gz', '');
    return roles[api] ? tarball(roles[api][version]) : collectionTarball(api, version, collections[api][version]);
  }
  if (top !== 'api') return undefined;
  if (api === undefined) return { available_versions: { v1: 'v1/', v3: 'v3/' } };
  return kind === 'roles' ? answerRoles(url, rest, roles) : answerCollections(url, rest, collections);
}

function answerRoles(url, [id], roles) {
  const names = Object.keys(roles);
  if (id === undefined) {
    const [owner, name] = ['owner__username', 'name'].map((key) => url.searchParams.get(key));
    const found = { id: names.indexOf(`${owner}.${name}`) + 1, name, github_user: owner, github_repo: name };
    return { results: found.id > 0 ? [{ ...found, summary_fields: {} }] : [] };
  }
  const release = (name) => ({ name, download_url: `${url.origin}/download/${names[id - 1]}/${name}.tar.gz` });
  const { items, next } = page(url, Object.keys(roles[names[id - 1]]).map(release));
  return { results: items, next_link: next };
}

function answerCollections(url, [namespace, name, , version], collections) {
  const fullName = `${namespace}.${name}`;
  const releases = collections[fullName];
  if (!releases) return undefined;
  if (version === undefined) {
    const { items, next } = page(
      url,
      Object.keys(releases).map((version) => ({ version })),
    );
    return { data: items, links: { next } };
  }
  return {
    namespace: { name: namespace },
    collection: { name },
    version,
    href: url.href,
    download_url: `${url.origin}/download/${fullName}/${version}.tar.gz`,
    artifact: { sha256: sha256(collectionTarball(fullName, version, releases[version])) },
    metadata: { dependencies: releases[version] },
  };
}

function page(url, all) {
  const offset = Number(url.searchParams.get('offset'));
  const end = offset + PAGE_SIZE;
  return { items: all.slice(offset, end), next: end < all.length ? `${url.pathname}?offset=${end}` : null };
}
