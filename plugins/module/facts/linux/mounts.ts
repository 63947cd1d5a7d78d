import { nameOf, type Survey } from 'fettle/internal';
import { int, sh } from 'fettle/plugin';
import { askHost } from '../../shared/ask-host.ts';
import { words } from '../../shared/fields.ts';
import { parseMountInfo, parseTable } from '../../shared/mount-table.ts';
import type { Collector, Facts } from '../shared/collector.ts';
import { diskLinks } from './devices.ts';

export const SIZE_FORMAT = '%S %b %a %c %d %n';
export const UUID_LINKS = ['/dev/disk/by-uuid/*', '/dev/mapper/*'];

/** Ansible lists only the mounts of a device or of a remote share. */
const isListed = (device: string, type: string) => /^[/\\]|:\//.test(device) && type !== 'none';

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

/** From the output `sizes`, which is in SIZE_FORMAT. */
export function sizesByFolder(survey: Survey): Map<string, Facts> {
  const measured = survey.output('sizes').matchAll(/^((?:\d+ ){5})(.*)$/gm);
  return new Map(Array.from(measured, ([, numbers = '', folder = '']) => [folder, sizeFacts(words(numbers))]));
}

/** It needs UUID_LINKS. */
export function uuidFinder(survey: Survey): (device: string) => string | undefined {
  const uuids = diskLinks(survey, 'uuid');
  return (device) => uuids[nameOf(survey.links.get(device) ?? device)]?.[0];
}

export const mounts: Collector = {
  needs: ({ timeout }) => ({
    files: ['/proc/mounts', '/proc/self/mountinfo'],
    links: UUID_LINKS,
    outputs: { sizes: sh`${askHost('mount_sizes')} ${SIZE_FORMAT} ${timeout}` },
  }),
  parse(survey) {
    const [sizes, uuidOf] = [sizesByFolder(survey), uuidFinder(survey)];
    const partial = parseMountInfo(survey.value('/proc/self/mountinfo') ?? '').filter(({ root }) => root !== '/');
    const bound = new Set(partial.map(({ path }) => path));
    const listed = parseTable(survey.value('/proc/mounts') ?? '').filter(({ src, fstype }) => isListed(src, fstype));
    // Of several mounts on one folder, only the last can be seen.
    const visible = new Map(listed.map((entry) => [entry.path, entry]));
    return {
      mounts: Array.from(visible.values(), ({ src, path, fstype, opts, dump, passno }) => ({
        mount: path,
        device: src,
        fstype,
        options: bound.has(path) ? `${opts},bind` : opts,
        dump: Number(dump),
        passno: Number(passno),
        ...(sizes.get(path) ?? { note: 'Could not get extra information' }),
        uuid: uuidOf(src) ?? 'N/A',
      })),
    };
  },
};
