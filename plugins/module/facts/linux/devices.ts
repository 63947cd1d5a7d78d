import { nameOf, type Plain, type Survey } from 'fettle/internal';
import { sh } from 'fettle/plugin';
import { askHost } from '../../shared/ask-host.ts';
import type { Collector, Facts } from '../shared/collector.ts';

const BLOCK = '/sys/class/block';
const DISK_FILES = `removable queue/rotational queue/scheduler queue/logical_block_size queue/discard_granularity
device/vendor device/model device/serial device/sas_address device/sas_device_handle dm/name`;

/** Names by device. */
type Index = Record<string, string[]>;
type Links = Record<'ids' | 'uuids' | 'labels' | 'masters', Index>;

function indexOf(pairs: Iterable<readonly [device: string, name: string]>): Index {
  const index: Index = Object.create(null);
  for (const [device, name] of pairs) index[device] = [...(index[device] ?? []), name].sort();
  return index;
}

/** The names that the links in /dev/disk/by-`kind` give each device. */
export function diskLinks({ links }: Survey, kind: string): Index {
  const own = [...links].filter(([path]) => path.startsWith(`/dev/disk/by-${kind}/`));
  return indexOf(own.map(([path, target]) => [nameOf(target), nameOf(path)]));
}

function linksOf(survey: Survey): Links {
  const held = [...survey.paths].filter((path) => path.startsWith(BLOCK)).map((path) => path.split('/'));
  return {
    ids: diskLinks(survey, 'id'),
    uuids: diskLinks(survey, 'uuid'),
    labels: diskLinks(survey, 'label'),
    masters: indexOf(held.map((parts) => [parts[4] ?? '', parts[6] ?? ''])),
  };
}

function humanSize(bytes: number): string {
  const units = ['Bytes', 'KB', 'MB', 'GB', 'TB', 'PB', 'EB'];
  const power = units.findLastIndex((_, i) => i === 0 || bytes >= 1024 ** i);
  return `${(bytes / 1024 ** power).toFixed(2)} ${units[power]}`;
}

/** What disks and partitions have in common. The kernel counts sizes in units of 512 bytes, whatever the sector size. */
function volumeFacts(survey: Survey, links: Links, name: string, sectorSize: number) {
  const bytes = Number(survey.value(`${BLOCK}/${name}/size`) ?? 0) * 512;
  return {
    links: Object.fromEntries(Object.entries(links).map(([kind, index]) => [kind, index[name] ?? []])),
    sectors: Math.floor(bytes / sectorSize),
    size: humanSize(bytes),
    holders: (links.masters[name] ?? []).map((holder) => survey.value(`/sys/block/${holder}/dm/name`) ?? holder),
  };
}

function diskFacts(survey: Survey, links: Links, name: string, partitions: readonly string[]): Facts {
  const field = (file: string) => survey.value(`/sys/block/${name}/${file}`);
  const sectorSize = Number(field('queue/logical_block_size') ?? 512);
  // As in Ansible, a partition is measured in the kernel's units, whatever its disk's sectors.
  const partitionFacts = (partition: string) => ({
    ...volumeFacts(survey, links, partition, 512),
    start: survey.value(`${BLOCK}/${partition}/start`),
    sectorsize: 512,
    uuid: links.uuids[partition]?.[0] ?? null,
  });
  const slot = survey.links
    .get(`${BLOCK}/${name}`)
    ?.match(/[\da-f]{4}:[\da-f]{2}:[\da-f]{2}\.[0-7]/g)
    ?.at(-1);
  const controller = slot && survey.lines('pci').find((line) => line.startsWith(slot));
  return {
    // Ansible says so of every disk.
    virtual: 1,
    ...volumeFacts(survey, links, name, sectorSize),
    vendor: field('device/vendor') ?? null,
    model: field('device/model') ?? null,
    sas_address: field('device/sas_address') ?? null,
    sas_device_handle: field('device/sas_device_handle') ?? null,
    serial: field('device/serial'),
    wwn: links.ids[name]?.find((id) => id.startsWith('wwn-'))?.slice('wwn-'.length),
    removable: field('removable') ?? null,
    support_discard: field('queue/discard_granularity') ?? null,
    partitions: Object.fromEntries(partitions.map((partition) => [partition, partitionFacts(partition)])),
    rotational: field('queue/rotational') ?? null,
    scheduler_mode: field('queue/scheduler')?.match(/\[(.*)\]/)?.[1] ?? '',
    sectorsize: String(sectorSize),
    host: controller ? controller.slice(slot.length + 1) : '',
  };
}

export const devices: Collector = {
  needs: () => ({
    files: [`${BLOCK}/*/size`, `${BLOCK}/*/start`, ...DISK_FILES.split(/\s/).map((file) => `/sys/block/*/${file}`)],
    links: [`${BLOCK}/*`, '/dev/disk/by-id/*', '/dev/disk/by-uuid/*', '/dev/disk/by-label/*'],
    paths: [`${BLOCK}/*/holders/*`],
    outputs: { pci: sh`have lspci && lspci -D` },
  }),
  parse(survey) {
    const links = linksOf(survey);
    const places = [...survey.links].filter(([path]) => path.startsWith(BLOCK)).map(([, target]) => target.split('/'));
    const isPartition = (place: string[]) => survey.files.has(`${BLOCK}/${place.at(-1)}/start`);
    const partitions = indexOf(places.filter(isPartition).map((place) => [place.at(-2) ?? '', place.at(-1) ?? '']));
    const disks = places.filter((place) => !isPartition(place)).map((place) => place.at(-1) ?? '');
    return {
      devices: Object.fromEntries(disks.map((name) => [name, diskFacts(survey, links, name, partitions[name] ?? [])])),
      device_links: links,
    };
  },
};

export const volumeGroups: Collector = {
  needs: { outputs: { lvm: sh`${askHost('lvm')}` } },
  parse(survey) {
    if (!survey.outputs.has('vgs')) return { lvm: 'N/A' };
    const table = (report: string, columns: readonly string[]): Plain => {
      const rows = survey.lines(report).map((line) => line.trim().split(','));
      const named = (cells: string[]) => Object.fromEntries(columns.map((column, i) => [column, cells[i]]));
      return Object.fromEntries(rows.map(([name, ...cells]) => [name, named(cells)]));
    };
    return {
      lvm: {
        lvs: table('lvs', ['size_g', 'vg']),
        vgs: table('vgs', ['size_g', 'free_g', 'num_lvs', 'num_pvs']),
        pvs: table('pvs', ['size_g', 'free_g', 'vg']),
      },
    };
  },
};
