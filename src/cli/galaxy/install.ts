import { downloadCollections } from '../../galaxy/collections/download.ts';
import { installCollections } from '../../galaxy/collections/install.ts';
import { parseCollection } from '../../galaxy/collections/requirement.ts';
import { type Requirements, readRequirements } from '../../galaxy/requirements.ts';
import { installRoles } from '../../galaxy/roles/install.ts';
import { parseRole } from '../../galaxy/roles/requirement.ts';
import { Servers } from '../../galaxy/servers/servers.ts';
import type { Workshop } from '../../galaxy/shared/workshop.ts';
import type { FlagValues } from '../frame/program.ts';
import { usageError } from '../frame/usage-error.ts';
import type { COLLECTION_INSTALL, DOWNLOAD, ROLE_INSTALL } from './flags.ts';
import { collectionRoots, givenPaths, searchedRoots } from './paths.ts';

type InstallFlags = FlagValues<typeof ROLE_INSTALL & typeof COLLECTION_INSTALL>;

/** Without a kind, roles are meant; and also a file's collections, unless -p names one folder for both. */
export const install = (kind?: 'role' | 'collection') =>
  async function run(flags: InstallFlags, names: string[], workshop: Workshop): Promise<void> {
    const wanted = requirementsOf(kind, flags.file, names, workshop);
    const roles = kind === 'collection' ? [] : wanted.roles;
    const collections = kind === 'collection' || (!kind && !flags.paths) ? wanted.collections : [];
    if (roles.length + collections.length < wanted.roles.length + wanted.collections.length) {
      const other = kind === 'collection' ? 'role' : 'collection';
      const summary = `the ${other}s in ${flags.file} are not installed by this command`;
      workshop.report({ severity: 'warning', code: 'requirements-skipped', summary, hint: `use "${other} install"` });
    }
    if (roles.length + collections.length === 0) return workshop.say('Skipping install, no requirements found');

    const options = { ...flags, servers: new Servers(workshop, flags) };
    if (roles.length > 0) {
      const [path] = [...givenPaths(flags, workshop.settings), ...workshop.settings.rolesPath];
      if (!path) throw usageError('roles_path is empty', 'name a folder with -p');
      workshop.say('Starting galaxy role install process');
      await installRoles(roles, { ...options, path }, workshop);
    }
    if (collections.length > 0) {
      checkSignatureNeeds(workshop);
      workshop.say('Starting galaxy collection install process');
      await installCollections(collections, { ...options, ...collectionPlaces(flags, workshop) }, workshop);
    }
  };

export async function download(flags: FlagValues<typeof DOWNLOAD>, names: string[], workshop: Workshop): Promise<void> {
  const { collections } = requirementsOf('collection', flags.file, names, workshop);
  const path = workshop.settings.config.path(flags.output ?? 'collections');
  await downloadCollections(collections, { ...flags, servers: new Servers(workshop, flags), path }, workshop);
}

export function requirementsOf(
  kind: string | undefined,
  file: string | undefined,
  names: string[],
  { settings }: Workshop,
) {
  if ((file === undefined) === (names.length === 0)) throw usageError('give either names or a file with -r');
  if (file !== undefined) return readRequirements(settings.config.path(file));
  const named: Requirements = { roles: [], collections: [] };
  return kind === 'collection'
    ? { ...named, collections: names.map(parseCollection) }
    : { ...named, roles: names.map(parseRole) };
}

export function checkSignatureNeeds({ settings }: Workshop): void {
  if (settings.galaxyGpgKeyring && !settings.galaxyDisableGpgVerify) {
    throw usageError('a keyring is set, but fettle cannot check signatures', '--disable-gpg-verify goes on without');
  }
}

function collectionPlaces(flags: InstallFlags, { settings, report }: Workshop) {
  const [given] = collectionRoots(givenPaths(flags, settings));
  const configured = collectionRoots(settings.collectionsPath);
  const path = given ?? configured[0];
  if (!path) throw usageError('collections_path is empty', 'name a folder with -p');
  if (settings.galaxyCollectionsPathWarning && !configured.includes(path)) {
    const summary = `${path} is not in collections_path, so it is searched only if it lies beside the playbook`;
    report({ severity: 'warning', code: 'collections-path', summary });
  }
  return { path, searched: given ? [given] : searchedRoots(settings) };
}
