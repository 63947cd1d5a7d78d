import { join } from 'node:path';
import type { Servers } from '../servers/servers.ts';
import { satisfies } from '../shared/versions.ts';
import { galaxyError, type Workshop } from '../shared/workshop.ts';
import { isLitter } from './build.ts';
import { alteredFiles, sha256Of, unlistedFiles } from './checksums.ts';
import { type InstalledCollection, isBuilt, MANIFEST } from './metadata.ts';
import type { CollectionRequirement } from './requirement.ts';
import { releaseOn, versionsOn } from './sources.ts';

export interface VerifyOptions {
  readonly installed: readonly InstalledCollection[];
  readonly servers: Servers;
  /** Takes the installed manifest on trust, rather than comparing it with the server's. */
  readonly offline?: boolean;
}

/** Tells whether an installed collection is as it was published. */
export async function verifyCollection(wanted: CollectionRequirement, options: VerifyOptions, workshop: Workshop) {
  const { say } = workshop;
  const collection = options.installed.find(({ name, folder }) => name === wanted.location && isBuilt(folder));
  if (!collection) throw galaxyError('collection-not-found', `${wanted.location} is not installed, or has no manifest`);
  const { name, version, folder } = collection;
  say(`Verifying '${name}:${version}'.\nInstalled collection found at '${folder}'`);
  if (!satisfies(version, wanted.version ?? '*')) {
    throw galaxyError('version-not-found', `${name} is installed at ${version}, not at ${wanted.version}`);
  }
  const hash = sha256Of(join(folder, MANIFEST));
  const published = options.offline ? hash : await publishedHash(collection, wanted, options.servers, workshop);
  say(`MANIFEST.json hash: ${published}`);
  const added = unlistedFiles(folder).filter((path) => !isLitter(path));
  const modified = [...(published === hash ? [] : [MANIFEST]), ...alteredFiles(folder), ...added];
  if (modified.length > 0) {
    say([`Collection ${name} contains modified content in the following files:`, ...modified].join('\n    '));
  } else {
    const verdict = options.offline ? 'are internally consistent with its manifest' : 'match the remote collection';
    say(`Successfully verified that checksums for '${name}:${version}' ${verdict}.`);
  }
  return modified.length === 0;
}

async function publishedHash(
  { name, version }: InstalledCollection,
  wanted: CollectionRequirement,
  servers: Servers,
  workshop: Workshop,
): Promise<string> {
  for await (const [server, versions] of servers.answers((each) => versionsOn(each, name), wanted.server)) {
    if (!versions.includes(version)) continue;
    const { fetch } = await releaseOn(server, name, version, workshop);
    return sha256Of(join((await fetch()).folder, MANIFEST));
  }
  throw galaxyError('collection-not-found', `no server has ${name} ${version}`, '--offline checks it without one');
}
