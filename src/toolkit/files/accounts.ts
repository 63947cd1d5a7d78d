import type { ReadOnlyHost } from '../../session/host.ts';
import { type Script, sh } from '../../session/script.ts';
import type { FileAttributes } from './options.ts';

/** The ids of a wanted owner and group that were given by name. Null for a name that the host does not know. */
export interface WantedIds {
  readonly ownerId?: number | null;
  readonly groupId?: number | null;
}

export const isId = (name: string): boolean => /^\d+$/.test(name);

const userId = (name: string) => sh`exec id -u -- ${name}`;

/** BusyBox may have no getent. macOS has none, and keeps most groups in Directory Services. */
const groupId = (name: string) => sh`n=${name}
while IFS=: read -r name _ id _; do [ "$name" != "$n" ] || { echo "$id"; exit; }; done </etc/group
id=$(getent group "$n") && id=\${id#*:*:} && { echo "\${id%%:*}"; exit; }
dscacheutil -q group -a name "$n" | while read -r key id; do [ "$key" != gid: ] || { echo "$id"; exit; }; done`;

export async function lookUpIds(host: ReadOnlyHost, { owner, group }: FileAttributes): Promise<WantedIds> {
  const lookUp = async (script: (name: string) => Script, name: string | undefined) => {
    if (name === undefined || isId(name)) return undefined;
    const id = (await host.probe(script(name))).stdout.trim();
    // macOS lists nobody as -2, and stat gives the same id without a sign.
    return /^-?\d+$/.test(id) ? Number(id) >>> 0 : null;
  };
  const ids = await Promise.all([lookUp(userId, owner), lookUp(groupId, group)]);
  return { ownerId: ids[0], groupId: ids[1] };
}
