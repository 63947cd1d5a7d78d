import { nameOf, type Survey } from 'fettle/internal';
import { sh } from 'fettle/plugin';
import { askHost } from '../../shared/ask-host.ts';
import { labelled, words } from '../../shared/fields.ts';
import { type Ipv4, type Ipv6, interfaceFacts, ipv4Facts } from '../common/interfaces.ts';
import type { Collector, Facts } from '../shared/collector.ts';

const NET = '/sys/class/net';
const FILES = `address mtu operstate type flags speed bridge/bridge_id bridge/stp_state bonding/slaves bonding/mode
bonding/miimon bonding/lacp_rate bonding/primary bonding/all_slaves_active bonding_slave/perm_hwaddr`;
const TYPES = new Map([
  ['1', 'ether'],
  ['32', 'infiniband'],
  ['512', 'ppp'],
  ['772', 'loopback'],
  ['65534', 'tunnel'],
]);
const PROMISCUOUS = 0x100;

/** The default route is the one that the kernel would choose for these public addresses. Nothing is sent to them. */
const FAR_AWAY = { v4: '8.8.8.8', v6: '2404:6800:400a:800::1012' };

type Interface = Facts & { ipv4?: Ipv4; ipv4_secondaries?: Ipv4[]; ipv6?: Ipv6[] };

/** The word after `keyword` in a line from `ip`. */
function after(fields: readonly string[], keyword: string): string | undefined {
  return fields.includes(keyword) ? fields[fields.indexOf(keyword) + 1] : undefined;
}

function linkFacts(survey: Survey, name: string): Interface {
  const field = (file: string) => survey.value(`${NET}/${name}/${file}`);
  const linked = (link: string) => survey.links.get(`${NET}/${name}/${link}`)?.split('/').at(-1);
  const [address, speed] = [field('address'), field('speed')];
  return {
    device: name,
    macaddress: address === '00:00:00:00:00:00' ? undefined : address,
    mtu: Number(field('mtu')),
    active: field('operstate') !== 'down',
    module: linked('device/driver/module'),
    type: TYPES.get(field('type') ?? '') ?? 'unknown',
    perm_macaddress: field('bonding_slave/perm_hwaddr'),
    pciid: linked('device'),
    speed: speed && Number(speed),
    promisc: (Number(field('flags')) & PROMISCUOUS) !== 0,
    ...(field('bridge/bridge_id') && bridgeFacts(survey, name)),
    ...(field('bonding/mode') && bondFacts((file) => words(field(`bonding/${file}`)))),
    ...(survey.outputs.has(`features ${name}`) && ethtoolFacts(survey, name)),
  };
}

function bridgeFacts(survey: Survey, name: string): Facts {
  return {
    type: 'bridge',
    interfaces: [...survey.paths].filter((path) => path.startsWith(`${NET}/${name}/brif/`)).map(nameOf),
    id: survey.value(`${NET}/${name}/bridge/bridge_id`),
    stp: survey.value(`${NET}/${name}/bridge/stp_state`) === '1',
  };
}

function bondFacts(setting: (file: string) => string[]): Facts {
  const [primary] = setting('primary');
  return {
    type: 'bonding',
    slaves: setting('slaves'),
    mode: setting('mode')[0],
    miimon: setting('miimon')[0],
    lacp_rate: setting('lacp_rate')[0],
    primary,
    all_slaves_active: primary && setting('all_slaves_active')[0] === '1',
  };
}

function ethtoolFacts(survey: Survey, name: string): Facts {
  const features = labelled(survey.output(`features ${name}`)).filter(([, state]) => state);
  const clock = survey.output(`timestamping ${name}`);
  const flags = (pattern: RegExp) => Array.from(clock.matchAll(pattern), ([, flag = '']) => flag.toLowerCase());
  const index = /PTP Hardware Clock: (\d+)/.exec(clock)?.[1];
  return {
    features: Object.fromEntries(features.map(([feature, state]) => [feature.replaceAll('-', '_'), state])),
    timestamping: flags(/SOF_TIMESTAMPING_(\w+)/g),
    hw_timestamp_filters: flags(/HWTSTAMP_FILTER_(\w+)/g),
    phc_index: index && Number(index),
  };
}

/** An address that has a label belongs to the alias of that name. A secondary one belongs to the device as well. */
function addIpv4(interfaces: Map<string, Interface>, device: string, fields: readonly string[]): Ipv4 {
  const [address = ''] = (fields[3] ?? '').split('/');
  const prefix = (after(fields, 'peer') ?? fields[3] ?? '').split('/')[1] ?? '32';
  const facts = ipv4Facts(address, Number(prefix), after(fields, 'brd'));
  const label = fields.at(-1) ?? device;
  const isSecondary = fields.includes('secondary');
  for (const name of new Set(isSecondary ? [label, device] : [label])) {
    const owner = interfaces.get(name) ?? {};
    interfaces.set(name, owner);
    if (isSecondary || owner.ipv4) owner.ipv4_secondaries = [...(owner.ipv4_secondaries ?? []), facts];
    else owner.ipv4 = facts;
  }
  return facts;
}

function addIpv6(owner: Interface, fields: readonly string[]): Ipv6 {
  const [address = ''] = (fields[3] ?? '').split('/');
  const prefix = (after(fields, 'peer') ?? fields[3] ?? '').split('/')[1] ?? '128';
  const facts = { address, prefix, scope: after(fields, 'scope') ?? '' };
  owner.ipv6 = [...(owner.ipv6 ?? []), facts];
  return facts;
}

type Assigned = { readonly device: Interface; readonly facts: Ipv4 | Ipv6; readonly alias?: string };

function defaultRoute(route: readonly string[] | undefined, assigned: readonly Assigned[]): Facts {
  if (!route) return {};
  const address = after(route, 'src');
  const own = assigned.find(({ facts }) => facts.address === address);
  const link = own && { macaddress: own.device.macaddress ?? '', mtu: own.device.mtu, type: own.device.type };
  return {
    gateway: after(route, 'via'),
    interface: after(route, 'dev'),
    address,
    ...own?.facts,
    ...link,
    alias: own?.alias,
  };
}

export const network: Collector = {
  needs: () => ({
    files: FILES.split(/\s/).map((file) => `${NET}/*/${file}`),
    links: [`${NET}/*/device`, `${NET}/*/device/driver/module`],
    paths: [`${NET}/*/brif/*`],
    programs: ['ip'],
    outputs: { ip: sh`${askHost('ip')} ${FAR_AWAY.v4} ${FAR_AWAY.v6}`, ethtool: sh`${askHost('ethtool')}` },
  }),
  parse(survey) {
    // Without `ip` there are no addresses to report, and roles expect the facts to be undefined then.
    if (!survey.programs.has('ip')) return {};
    const names = [...survey.files.keys()].flatMap(
      (path) => /^\/sys\/class\/net\/([^/*]+)\/mtu$/.exec(path)?.[1] ?? [],
    );
    const interfaces = new Map(names.map((name) => [name, linkFacts(survey, name)]));
    const lines = survey.lines('ip').map((line) => words(line.split('\\')[0]));
    const [v4, v6]: [Assigned[], Assigned[]] = [[], []];
    for (const fields of lines) {
      const [, name = '', family] = fields;
      const device = interfaces.get(name);
      if (device && family === 'inet') {
        v4.push({ device, facts: addIpv4(interfaces, name, fields), alias: fields.at(-1) });
      }
      if (device && family === 'inet6') v6.push({ device, facts: addIpv6(device, fields) });
    }
    const routeTo = (address: string) => lines.find(([destination]) => destination === address);
    const local = [...new Set(lines.filter(([type]) => type === 'local').map(([, range = '']) => range))];
    return {
      ...interfaceFacts(interfaces),
      default_ipv4: defaultRoute(routeTo(FAR_AWAY.v4), v4),
      default_ipv6: defaultRoute(routeTo(FAR_AWAY.v6), v6),
      all_ipv4_addresses: v4.map(({ facts }) => facts.address).filter((address) => !address.startsWith('127.')),
      all_ipv6_addresses: v6.map(({ facts }) => facts.address).filter((address) => address !== '::1'),
      locally_reachable_ips: {
        ipv4: local.filter((range) => !range.includes(':')),
        ipv6: local.filter((range) => range.includes(':')),
      },
    };
  },
};
