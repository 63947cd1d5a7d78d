import { existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isInside } from '../../machine/file-system.ts';
import type { GalaxyServer } from '../servers/server.ts';
import { unpack } from '../shared/archive.ts';
import { dictAt, textAt } from '../shared/data.ts';
import { namesIn } from '../shared/folders.ts';
import { clone } from '../shared/git.ts';
import { download } from '../shared/http.ts';
import { galaxyError, type Workshop } from '../shared/workshop.ts';
import { alteredFiles } from './checksums.ts';
import { type CollectionInfo, isBuilt, isCollection, readInfo, versionAndDependencies } from './metadata.ts';
import type { CollectionRequirement } from './requirement.ts';

/** A folder that holds a collection, built or as source, and the archive that it came in. */
interface Fetched {
  readonly folder: string;
  readonly archive?: string;
}

/** One version of a collection that could be chosen. */
export interface Candidate extends CollectionInfo {
  /** Absent when it is installed already. */
  readonly fetch?: () => Promise<Fetched>;
}

/** The collections at a path, a URL or a repository: one, or one in each subfolder. */
export async function collectionsAt(requirement: CollectionRequirement, workshop: Workshop): Promise<Candidate[]> {
  const { folder: root, archive } = await fetchFrom(requirement, workshop);
  const folders = isCollection(root) ? [root] : namesIn(root).map((name) => join(root, name));
  const found = folders.filter(isCollection);
  if (found.length === 0) {
    throw galaxyError('not-a-collection', `${requirement.location} has no galaxy.yml or MANIFEST.json`);
  }
  return found.map((folder) => ({
    ...readInfo(folder),
    fetch: async () => ({ folder: realpathSync(folder), archive }),
  }));
}

async function fetchFrom({ type, location, version }: CollectionRequirement, workshop: Workshop): Promise<Fetched> {
  if (type === 'url') return unpackBuilt((await download(location, workshop)).path, location, workshop);
  if (type === 'git') {
    const [url = '', subfolder = ''] = location.split('#');
    const cloned = await clone(url, version === '*' ? undefined : version, workshop);
    if (isInside(cloned, join(cloned, subfolder))) return { folder: join(cloned, subfolder) };
    throw galaxyError('bad-requirements', `${subfolder} is outside the repository`);
  }
  const path = location.startsWith('file://') ? fileURLToPath(location) : workshop.settings.config.path(location);
  if (!existsSync(path)) throw galaxyError('collection-not-found', `there is no file or folder ${path}`);
  return statSync(path).isDirectory() ? { folder: path } : unpackBuilt(path, location, workshop);
}

function unpackBuilt(archive: string, origin: string, workshop: Workshop): Fetched {
  const folder = unpack(archive, origin, workshop);
  if (!isBuilt(folder)) throw galaxyError('not-a-collection', `${origin} has no MANIFEST.json`);
  const [altered] = alteredFiles(folder);
  if (altered) throw galaxyError('checksum-mismatch', `in ${origin}, ${altered} does not match its checksum`);
  return { folder, archive };
}

const pathOf = (name: string) => `collections/${name.replace('.', '/')}/versions/`;

export async function versionsOn(server: GalaxyServer, name: string): Promise<string[]> {
  const releases = await server.list('v3', `${pathOf(name)}?limit=100`);
  return releases.flatMap((release) => textAt(release, 'version') ?? []);
}

export async function releaseOn(server: GalaxyServer, name: string, version: string, workshop: Workshop) {
  const release = await server.get('v3', `${pathOf(name)}${encodeURIComponent(version)}/`);
  const url = textAt(release, 'download_url');
  if (!url) {
    throw galaxyError('bad-reply', `${server.settings.url} lists ${name} ${version}, but has no download for it`);
  }
  const fetch = async () => {
    workshop.say(`Downloading ${url}`);
    const { path, sha256 } = await server.download(url);
    if (sha256 !== (textAt(dictAt(release, 'artifact'), 'sha256') ?? sha256)) {
      throw galaxyError('checksum-mismatch', `${url} does not match the checksum that the server gave`);
    }
    return unpackBuilt(path, url, workshop);
  };
  return { ...versionAndDependencies(dictAt(release, 'metadata')), name, version, fetch } satisfies Candidate;
}
