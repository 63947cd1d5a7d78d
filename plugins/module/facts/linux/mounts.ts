import { int, type Script, sh } from 'fettle/plugin';
import { parseMountInfo, parseTable } from '../../system/mounts/table.ts';
import { type Collector, type Facts, lastPart } from '../collector.ts';
import { diskLinks } from './devices.ts';

/** Ansible lists only the mounts of a device or of a remote share. */
const isListed = (device: string, type: string) => /^[/\\]|:\//.test(device) && type !== 'none';

/** One `stat` measures the local file systems. Each remote one gets its own, in parallel, since a dead server hangs it. */
function measure(timeout: number): Script {
  return sh`format='%S %b %a %c %d %n'; set --
while read -r device folder type _; do
  case $device in /* | '\'* | *:/*) ;; *) continue; esac
  case $folder in *'\012'*) continue ;; *'\'*) folder=$(printf "$(printf %s "$folder" | sed s/%/%%/g)"); esac
  case $type in
    nfs* | cifs | smb* | ceph | 9p | lustre | fuse.*) timeout -s KILL ${timeout} stat -f -c "$format" "$folder" & ;;
    *) set -- "$@" "$folder"
  esac
done </proc/mounts
[ $# = 0 ] || stat -f -c "$format" "$@"
wait`;
}

function sizeFacts(numbers: readonly string[]): Facts {
  const [size = 0n, blocks = 0n, blocksFree = 0n, inodes = 0n, inodesFree = 0n] = numbers.map(BigInt);
  return {
    size_total: int(size * blocks),
    size_available: int(size * blocksFree),
    block_size: int(size),
    block_total: int(blocks),
    block_available: int(blocksFree),
    block_used: int(blocks - blocksFree),
    inode_total: int(inodes),
    inode_available: int(inodesFree),
    inode_used: int(inodes - inodesFree),
  };
}

export const mounts: Collector = {
  needs: ({ timeout }) => ({
    files: ['/proc/mounts', '/proc/self/mountinfo'],
    links: ['/dev/disk/by-uuid/*', '/dev/mapper/*'],
    outputs: { sizes: measure(timeout) },
  }),
  parse(survey) {
    const measured = survey.output('sizes').matchAll(/^((?:\d+ ){5})(.*)$/gm);
    const sizes = new Map(Array.from(measured, ([, numbers = '', folder]) => [folder, numbers.trim().split(' ')]));
    const uuids = diskLinks(survey, 'uuid');
    const partial = parseMountInfo(survey.value('/proc/self/mountinfo') ?? '').filter(({ root }) => root !== '/');
    const bound = new Set(partial.map(({ path }) => path));
    const listed = parseTable(survey.value('/proc/mounts') ?? '').filter(({ src, fstype }) => isListed(src, fstype));
    // Of several mounts on one folder, only the last can be seen.
    const visible = new Map(listed.map((entry) => [entry.path, entry]));
    return {
      mounts: Array.from(visible.values(), ({ src, path, fstype, opts, dump, passno }) => {
        const size = sizes.get(path);
        return {
          mount: path,
          device: src,
          fstype,
          options: bound.has(path) ? `${opts},bind` : opts,
          dump: Number(dump),
          passno: Number(passno),
          ...(size ? sizeFacts(size) : { note: 'Could not get extra information' }),
          uuid: uuids[lastPart(survey.links.get(src) ?? src)]?.[0] ?? 'N/A',
        };
      }),
    };
  },
};
