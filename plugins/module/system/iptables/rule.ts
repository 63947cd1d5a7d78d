import { ModuleFailure } from 'fettle/plugin';
import type { IptablesArgs } from './options.ts';

function condition(flag: string, value: string | undefined): string[] {
  if (!value) return [];
  return value.startsWith('!') ? ['!', flag, value.slice(1).trim()] : [flag, value];
}

const setting = (flag: string, value: string | undefined) => (value ? [flag, value] : []);

/** Words that belong to a match extension, after the flag that loads it, unless `match` has done so. */
function using(extension: string, { match }: IptablesArgs, words: string[]): string[] {
  return words.length === 0 || match.includes(extension) ? words : ['-m', extension, ...words];
}

function targetOf({ jump, log_prefix, log_level }: IptablesArgs): string | undefined {
  if (!log_prefix && !log_level) return jump;
  if (jump !== undefined && jump !== 'LOG') throw new ModuleFailure('log_prefix and log_level need the target LOG');
  return 'LOG';
}

function stateWords(args: IptablesArgs): string[] {
  const states = args.ctstate.join(',');
  const isOldStyle = args.match.includes('state') && !args.match.includes('conntrack');
  return isOldStyle ? setting('--state', states) : using('conntrack', args, setting('--ctstate', states));
}

/** iptables compares a rule's extensions in order, so they come in Ansible's, to recognise the rules that it made. */
export function ruleWords(args: IptablesArgs, isIpv6: boolean): string[] {
  const { tcp_flags: tcp, match_set, match_set_flags = '', reject_with } = args;
  const jump = targetOf(args);
  return [
    condition('-p', args.protocol),
    condition('-s', args.source),
    condition('-d', args.destination),
    args.match.flatMap((extension) => ['-m', extension]),
    tcp?.flags && tcp.flags_set ? ['--tcp-flags', tcp.flags.join(','), tcp.flags_set.join(',')] : [],
    setting('-j', jump),
    jump === 'TEE' ? setting('--gateway', args.gateway) : [],
    setting('--log-prefix', args.log_prefix),
    setting('--log-level', args.log_level),
    setting('--to-destination', args.to_destination),
    using('multiport', args, setting('--dports', args.destination_ports.join(','))),
    setting('--to-source', args.to_source),
    setting('-g', args.goto),
    condition('-i', args.in_interface),
    condition('-o', args.out_interface),
    args.fragment ? [...(args.fragment.startsWith('!') ? ['!'] : []), '-f'] : [],
    args.set_counters ? ['-c', ...args.set_counters.split(/[\s,]+/)] : [],
    condition('--source-port', args.source_port),
    condition('--destination-port', args.destination_port),
    setting('--to-ports', args.to_ports),
    setting('--set-dscp', args.set_dscp_mark),
    setting('--set-dscp-class', args.set_dscp_mark_class),
    { ignore: [], match: ['--syn'], negate: ['!', '--syn'] }[args.syn],
    stateWords(args),
    using('iprange', args, [...condition('--src-range', args.src_range), ...condition('--dst-range', args.dst_range)]),
    using('set', args, match_set ? [...condition('--match-set', match_set), match_set_flags] : []),
    using('limit', args, [...setting('--limit', args.limit), ...setting('--limit-burst', args.limit_burst)]),
    args.uid_owner ? ['-m', 'owner', ...condition('--uid-owner', args.uid_owner)] : [],
    args.gid_owner ? ['-m', 'owner', ...condition('--gid-owner', args.gid_owner)] : [],
    reject_with && jump === undefined ? ['-j', 'REJECT'] : [],
    setting('--reject-with', reject_with),
    condition(isIpv6 ? '--icmpv6-type' : '--icmp-type', args.icmp_type),
    args.comment ? ['-m', 'comment', '--comment', args.comment] : [],
  ].flat();
}
