import { sh } from 'fettle/plugin';
import { labelled } from '../../shared/fields.ts';
import { interfaceFacts, ipv4Facts } from '../common/interfaces.ts';
import type { Collector, Facts } from '../shared/collector.ts';

/** One paragraph of `ifconfig -a`. Unlike on Linux, `ipv4` is a list and `mtu` is text, as in Ansible. */
function parseInterface(text: string) {
  const flags = /flags=\w+<(.*?)>/.exec(text)?.[1]?.split(',').filter(Boolean) ?? [];
  const macaddress = /^\s+(?:ether|lladdr|address:) (\S+)/m.exec(text)?.[1];
  const v4 = text.matchAll(/^\s+inet (?:alias )?([\d.]+)(?:\/(\d+)|.*? netmask (0x\w+))(?:.*? broadcast (\S+))?/gm);
  const v6 = text.matchAll(/^\s+inet6 ([\da-f:]+)(?:%[^\s/]+)?(?:\/| .*?prefixlen )(\d+)(?:.*? scopeid (\S+))?/gm);
  const bitsOf = (mask = '0') => Number(mask).toString(2).replaceAll('0', '').length;
  return {
    device: text.slice(0, text.indexOf(': ')),
    flags,
    type: flags.includes('LOOPBACK') ? 'loopback' : macaddress ? 'ether' : 'unknown',
    macaddress: macaddress ?? 'unknown',
    mtu: / mtu (\d+)/.exec(text)?.[1],
    status: /^\s+status: (.*)/m.exec(text)?.[1],
    ipv4: Array.from(v4, ([, address = '', prefix, mask, broadcast]) =>
      ipv4Facts(address, prefix ? Number(prefix) : bitsOf(mask), broadcast),
    ),
    ipv6: Array.from(v6, ([, address = '', prefix, scope]) => ({ address, prefix, scope })),
  };
}

type Interface = ReturnType<typeof parseInterface>;

function defaultRoute(text: string, interfaces: readonly Interface[], family: 'ipv4' | 'ipv6'): Facts {
  const route = new Map(labelled(text));
  const found = interfaces.find(({ device }) => device === route.get('interface'));
  if (!found) return {};
  const { ipv4: _v4, ipv6: _v6, ...link } = found;
  const address = found[family].find((facts) => !facts.address.startsWith('fe80:')) ?? found[family][0];
  return { interface: found.device, gateway: route.get('gateway'), ...link, ...address };
}

export const network: Collector = {
  needs: {
    outputs: { ifconfig: sh`ifconfig -a`, route4: sh`route -n get default`, route6: sh`route -n get -inet6 default` },
  },
  parse(survey) {
    const interfaces = survey
      .output('ifconfig')
      .split(/^(?=\S)/m)
      .filter(Boolean)
      .map(parseInterface);
    const addresses = (family: 'ipv4' | 'ipv6') =>
      interfaces.flatMap((one) => one[family].map(({ address }) => address));
    return {
      ...interfaceFacts(new Map(interfaces.map((one) => [one.device, one]))),
      default_ipv4: defaultRoute(survey.output('route4'), interfaces, 'ipv4'),
      default_ipv6: defaultRoute(survey.output('route6'), interfaces, 'ipv6'),
      all_ipv4_addresses: addresses('ipv4').filter((address) => !address.startsWith('127.')),
      all_ipv6_addresses: addresses('ipv6').filter((address) => address !== '::1' && address !== 'fe80::1'),
    };
  },
};
