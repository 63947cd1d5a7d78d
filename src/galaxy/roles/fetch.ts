import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Value } from '../../values/value.ts';
import type { GalaxyServer } from '../servers/server.ts';
import type { Servers } from '../servers/servers.ts';
import { unpack } from '../shared/archive.ts';
import { listAt, textAt } from '../shared/data.ts';
import { namesIn } from '../shared/folders.ts';
import { archiveOf, clone } from '../shared/git.ts';
import { download } from '../shared/http.ts';
import { compareVersions } from '../shared/versions.ts';
import { galaxyError, hideCredentials, type Workshop } from '../shared/workshop.ts';
import { metaFile } from './installed.ts';
import type { RoleRequirement } from './requirement.ts';

export interface FetchOptions {
  readonly servers: Servers;
  /** A role from git keeps its .git folder. */
  readonly keepScmMeta?: boolean;
}

/** Gives a folder that holds the role, and the version that was chosen. */
export async function fetchRole(role: RoleRequirement, options: FetchOptions, workshop: Workshop) {
  const { folder, version } = await fetchFiles(role, options, workshop);
  // Most archives have the role inside one folder.
  const root = [folder, ...namesIn(folder).map((name) => join(folder, name))].find((path) => metaFile(path));
  if (!root) throw galaxyError('not-a-role', 'it has no meta/main.yml');
  return { folder: root, version };
}

async function fetchFiles({ src, scm, version }: RoleRequirement, options: FetchOptions, workshop: Workshop) {
  hideCredentials(src, workshop);
  if (scm !== undefined) {
    if (scm !== 'git') throw galaxyError('unsupported-scm', `fettle fetches roles with git, not with ${scm}`);
    const cloned = await clone(src, version, workshop);
    return { folder: options.keepScmMeta ? cloned : unpack(await archiveOf(cloned, workshop), src, workshop), version };
  }
  const path = src.startsWith('file://') ? fileURLToPath(src) : src;
  const isFolder = existsSync(path) && statSync(path).isDirectory();
  // A folder that merely has a Galaxy role's name is not its source.
  if (isFolder && path.includes('/')) return { folder: path, version };
  if (existsSync(path) && !isFolder) return { folder: unpack(path, src, workshop), version };
  if (/^https?:\/\//.test(src)) {
    workshop.say(`- downloading role from ${src}`);
    return { folder: unpack((await download(src, workshop)).path, src, workshop), version };
  }
  if (src.includes('/')) throw galaxyError('role-not-found', `there is no file or folder ${path}`);
  return fromServers(src, version, options.servers, workshop);
}

async function fromServers(src: string, wanted: string | undefined, servers: Servers, workshop: Workshop) {
  const [, owner, name] = /^(.+)\.([^.]+)$/.exec(src) ?? [];
  if (!owner || !name) throw galaxyError('role-not-found', 'a role on a Galaxy server is named owner.role');
  workshop.say(`- downloading role '${name}', owned by ${owner}`);
  // As in Ansible, a server that is up and then fails to find the role is not passed over.
  for await (const [server, hasRoles] of servers.answers((each) => each.speaks('v1'))) {
    if (!hasRoles) continue;
    const query = new URLSearchParams({ owner__username: owner, name });
    const [role] = listAt(await server.get('v1', `roles/?${query}`), 'results');
    if (role === undefined) continue;
    const { url, version } = await chooseRelease(server, role, wanted);
    workshop.say(`- downloading role from ${url}`);
    return { folder: unpack((await server.download(url)).path, url, workshop), version };
  }
  throw galaxyError('role-not-found', `it is not on ${servers.usual.map(({ settings }) => settings.url).join(' or ')}`);
}

async function chooseRelease(server: GalaxyServer, role: Value, wanted: string | undefined) {
  const releases = await server.list('v1', `roles/${textAt(role, 'id')}/versions/?page_size=50`);
  const names = releases.flatMap((release) => textAt(release, 'name') ?? []).sort(compareVersions);
  const branch = textAt(role, 'github_branch') ?? 'master';
  const version = wanted ?? names.at(-1) ?? branch;
  if (names.length > 0 && !names.includes(version) && version !== branch && version !== 'master') {
    throw galaxyError('version-not-found', `it has no version ${version}`, `its versions are ${names.join(', ')}`);
  }
  const release = releases.find((entry) => textAt(entry, 'name') === version);
  const repository = `https://github.com/${textAt(role, 'github_user')}/${textAt(role, 'github_repo')}`;
  return { url: textAt(release, 'download_url') ?? `${repository}/archive/${version}.tar.gz`, version };
}
