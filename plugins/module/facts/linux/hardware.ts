import type { Survey } from 'fettle/internal';
import { labelled } from '../../shared/fields.ts';
import type { Collector, Facts } from '../shared/collector.ts';

const PROCESSOR_LABELS = ['processor', 'vendor_id', 'model name', 'Processor', 'Vendor', 'cpu'];

function processorFacts(survey: Survey): Facts {
  const fields = labelled(survey.value('/proc/cpuinfo'));
  const valuesOf = (...labels: string[]) =>
    fields.filter(([label]) => labels.includes(label)).map(([, value]) => value);
  const numberOf = (label: string) => Number(valuesOf(label)[0]);
  const vcpus = valuesOf('processor').length || numberOf('# processors') || 1;
  const cores = numberOf('cpu cores') || 1;
  return {
    processor: valuesOf(...PROCESSOR_LABELS),
    // Where the kernel names no sockets, as on ARM, each processor counts as one.
    processor_count: new Set(valuesOf('physical id')).size || vcpus,
    processor_cores: cores,
    processor_threads_per_core: Math.round(numberOf('siblings') / cores) || 1,
    processor_vcpus: vcpus,
    processor_nproc: usableProcessors(survey) ?? vcpus,
    flags: valuesOf('flags').at(-1)?.split(' '),
  };
}

/** The kernel's list of allowed processors can include some that are offline. */
function usableProcessors(survey: Survey): number | undefined {
  const allowed = /^Cpus_allowed_list:\s*(\S+)/m.exec(survey.value('/proc/self/status') ?? '')?.[1];
  if (allowed === undefined) return undefined;
  const online = new Set(expandRanges(survey.value('/sys/devices/system/cpu/online') ?? allowed));
  return expandRanges(allowed).filter((processor) => online.has(processor)).length;
}

function expandRanges(list: string): number[] {
  return list.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: Math.min(last - first + 1, 65536) }, (_, i) => first + i);
  });
}

function memoryFacts(survey: Survey): Facts {
  const fields = new Map(labelled(survey.value('/proc/meminfo')));
  if (fields.size === 0) return {};
  const megabytes = (label: string) => Math.floor(Number.parseInt(fields.get(label) ?? '0', 10) / 1024);
  const [total, free] = [megabytes('MemTotal'), megabytes('MemFree')];
  const [swapTotal, swapFree] = [megabytes('SwapTotal'), megabytes('SwapFree')];
  const reclaimable = free + megabytes('Cached') + megabytes('Buffers');
  return {
    memtotal_mb: total,
    memfree_mb: free,
    swaptotal_mb: swapTotal,
    swapfree_mb: swapFree,
    memory_mb: {
      real: { total, used: total - free, free },
      nocache: { free: reclaimable, used: total - reclaimable },
      swap: { total: swapTotal, free: swapFree, used: swapTotal - swapFree, cached: megabytes('SwapCached') },
    },
  };
}

const DMI = '/sys/devices/virtual/dmi/id';
const DMI_FIELDS = `bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor board_version
chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial product_uuid product_version`;

/** The chassis types of the SMBIOS specification, from 0. */
const FORM_FACTORS = `Unknown|Other|Unknown|Desktop|Low Profile Desktop|Pizza Box|Mini Tower|Tower|Portable|Laptop|Notebook
Hand Held|Docking Station|All In One|Sub Notebook|Space-saving|Lunch Box|Main Server Chassis|Expansion Chassis
Sub Chassis|Bus Expansion Chassis|Peripheral Chassis|RAID Chassis|Rack Mount Chassis|Sealed-case PC|Multi-system
CompactPCI|AdvancedTCA|Blade|Blade Enclosure|Tablet|Convertible|Detachable|IoT Gateway|Embedded PC|Mini PC|Stick PC`;

function firmwareFacts(survey: Survey): Facts {
  const field = (name: string) => survey.value(`${DMI}/${name}`) ?? 'NA';
  const chassis = field('chassis_type');
  return {
    ...Object.fromEntries(DMI_FIELDS.split(/\s/).map((name) => [name, field(name)])),
    system_vendor: field('sys_vendor'),
    form_factor: chassis === 'NA' ? chassis : (FORM_FACTORS.split(/[|\n]/)[Number(chassis)] ?? `unknown (${chassis})`),
  };
}

export const machine: Collector = {
  needs: () => ({
    files: [
      ...['/proc/cpuinfo', '/proc/self/status', '/sys/devices/system/cpu/online', '/proc/meminfo', '/proc/uptime'],
      ...[...DMI_FIELDS.split(/\s/), 'sys_vendor', 'chassis_type'].map((name) => `${DMI}/${name}`),
    ],
  }),
  parse: (survey) => ({
    ...processorFacts(survey),
    ...memoryFacts(survey),
    ...firmwareFacts(survey),
    uptime_seconds: Number.parseInt(survey.value('/proc/uptime') ?? '0', 10),
  }),
};
