import type { ReadOnlyHost } from '../../session/host.ts';
import { isId, lookUpIds } from './accounts.ts';
import type { Difference } from './attributes.ts';
import { formatMode } from './mode.ts';
import type { FileAttributes } from './options.ts';
import { parentOf } from './paths.ts';
import { type HostFile, readFile } from './read.ts';

// Ansible creates a file and then changes its owner, group and mode, so a real run reports those changes too.

/** How the wanted owner and group differ from those that a file made at this path gets. One round trip, if any is wanted. */
export async function readNewOwners(host: ReadOnlyHost, file: HostFile, wanted: FileAttributes): Promise<Difference[]> {
  const { platform, ancestor, path } = file;
  if ((wanted.owner ?? wanted.group) === undefined) return [];
  const inheritsGroup = wanted.group !== undefined && (ancestor?.isSetgid || platform.tools === 'bsd');
  const [{ ownerId, groupId }, parent] = await Promise.all([
    lookUpIds(host, wanted),
    inheritsGroup ? readFile(host, (ancestor?.path ?? parentOf(path)) || '.', { follow: true }) : undefined,
  ]);
  const difference = (name: 'owner' | 'group', before: number, lookedUp: number | null | undefined) => {
    const after = isId(wanted[name] ?? '') ? Number(wanted[name]) : (lookedUp ?? before);
    return after === before ? [] : [{ name, before, after }];
  };
  return [
    ...difference('owner', platform.uid, ownerId),
    ...difference('group', parent?.status?.gid ?? platform.gid, groupId),
  ];
}

export function newModeDifference(usual: number, wanted: number): Difference[] {
  return usual === wanted ? [] : [{ name: 'mode', before: formatMode(usual), after: formatMode(wanted) }];
}
