import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { dumpJson } from '../../formats/json/index.ts';
import { dumpYaml } from '../../formats/yaml/dump.ts';
import { type CollectionInfo, collectionsIn } from '../../galaxy/collections/metadata.ts';
import { verifyCollection } from '../../galaxy/collections/verify.ts';
import { installedVersion, metaFile, rolesIn } from '../../galaxy/roles/installed.ts';
import { checkedName } from '../../galaxy/roles/requirement.ts';
import { Servers } from '../../galaxy/servers/servers.ts';
import { galaxyError, type Workshop } from '../../galaxy/shared/workshop.ts';
import { fromPlain } from '../../values/plain.ts';
import type { FlagValues } from '../frame/program.ts';
import { usageError } from '../frame/usage-error.ts';
import type { VERIFY } from './flags.ts';
import { checkSignatureNeeds, requirementsOf } from './install.ts';
import { collectionRoots, givenPaths, searchedRoots } from './paths.ts';

type PathFlags = { readonly paths?: readonly string[] };

export async function listRoles(flags: PathFlags, [wanted]: string[], { settings, say, report }: Workshop) {
  const folders = existing([...givenPaths(flags, settings), ...settings.rolesPath]);
  const show = (folder: string, names: string[]) => {
    say(`# ${folder}`);
    for (const name of names) say(`- ${name}, ${installedVersion(join(folder, name)) ?? '(unknown version)'}`);
  };
  if (wanted === undefined) return folders.forEach((folder) => void show(folder, rolesIn(folder)));
  const folder = folders.find((path) => existsSync(join(path, wanted)));
  if (folder) show(folder, [wanted]);
  else report({ severity: 'warning', code: 'role-not-found', summary: `the role ${wanted} is not installed` });
}

/** Only from the folder that `install` would use. */
export async function removeRoles(flags: PathFlags, names: string[], { settings, say }: Workshop) {
  const [folder] = [...givenPaths(flags, settings), ...settings.rolesPath];
  for (const name of names.map(checkedName)) {
    const isInstalled = folder !== undefined && metaFile(join(folder, name));
    if (isInstalled) rmSync(join(folder, name), { recursive: true });
    say(isInstalled ? `- successfully removed ${name}` : `- ${name} is not installed, skipping.`);
  }
}

export async function listCollections(flags: PathFlags & { format?: string }, [wanted]: string[], workshop: Workshop) {
  const listings = rootsOf(flags, workshop)
    .map((root) => ({ root, found: collectionsIn(root).filter(({ name }) => name === (wanted ?? name)) }))
    .filter(({ found }) => found.length > 0);
  if ((flags.format ?? 'human') === 'human') {
    for (const { root, found } of listings) workshop.say(`\n# ${root}\n${table(found)}`);
    return;
  }
  const versions = (found: CollectionInfo[]) =>
    new Map(found.map(({ name, version }) => [name, fromPlain({ version })]));
  const data = new Map(listings.map(({ root, found }) => [root, versions(found)]));
  workshop.say(flags.format === 'json' ? dumpJson(data) : dumpYaml(data));
}

export async function verifyCollections(flags: FlagValues<typeof VERIFY>, names: string[], workshop: Workshop) {
  const { collections } = requirementsOf('collection', flags.file, names, workshop);
  checkSignatureNeeds(workshop);
  const installed = rootsOf(flags, workshop).flatMap(collectionsIn);
  const options = { installed, servers: new Servers(workshop, flags), offline: flags.offline };
  const modified: string[] = [];
  for (const wanted of collections) {
    try {
      if (!(await verifyCollection(wanted, options, workshop))) modified.push(wanted.location);
    } catch (error) {
      if (!(error instanceof FettleError) || !flags.ignoreErrors || workshop.signal.aborted) throw error;
      workshop.report({ ...error.diagnostic, severity: 'warning' });
    }
  }
  if (modified.length > 0)
    throw galaxyError('checksum-mismatch', `there is modified content in ${modified.join(', ')}`);
}

function rootsOf(flags: PathFlags, { settings }: Workshop): string[] {
  return collectionRoots([...givenPaths(flags, settings), ...searchedRoots(settings)]);
}

function existing(folders: string[]): string[] {
  const found = [...new Set(folders)].filter((folder) => existsSync(folder));
  if (found.length === 0) throw usageError(`none of these folders exists: ${folders.join(', ')}`, 'name one with -p');
  return found;
}

function table(collections: CollectionInfo[]): string {
  const nameWidth = Math.max('Collection'.length, ...collections.map(({ name }) => name.length));
  const versionWidth = Math.max('Version'.length, ...collections.map(({ version }) => version.length));
  const heading = { name: 'Collection', version: 'Version' };
  const rows = [heading, { name: '-'.repeat(nameWidth), version: '-'.repeat(versionWidth) }, ...collections];
  return rows.map(({ name, version }) => `${name.padEnd(nameWidth)} ${version.padEnd(versionWidth)}`).join('\n');
}
