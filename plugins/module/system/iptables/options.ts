import { type ArgsOf, defineOptions } from 'fettle/plugin';
import { emptyList, off, oneOf, presence, text } from '../../shared/specs.ts';

export const options = defineOptions(
  {
    table: oneOf(['filter', 'nat', 'mangle', 'raw', 'security'], 'filter', 'The table.'),
    chain: text('The chain.'),
    state: presence('Whether the rule should be there.'),
    action: oneOf(['append', 'insert'], 'append', 'Whether a new rule goes last or first.'),
    rule_num: text('With `insert`, the position of a new rule, from 1.'),
    ip_version: oneOf(['ipv4', 'ipv6', 'both'], 'ipv4', 'iptables, ip6tables or both.'),
    chain_management: off('Create the chain when it is missing. With `absent` and no rule, delete it.'),
    flush: off('Delete every rule of the chain, or of the table. Always a change.'),
    policy: { type: 'str', choices: ['ACCEPT', 'DROP', 'QUEUE', 'RETURN'], doc: 'Set the policy of a built-in chain.' },
    wait: text('Seconds to wait for the lock of the tables.'),
    numeric: { ...off('List without looking up names.'), noEffect: 'Names are never looked up.' },

    protocol: text('The protocol. Here and in the other conditions, a leading `!` negates.'),
    source: text('The source address or network.'),
    destination: text('The destination address or network.'),
    source_port: text('The source port, or `first:last`.'),
    destination_port: text('The destination port, or `first:last`.'),
    destination_ports: emptyList('Several destination ports or ranges.'),
    src_range: text('A range of source addresses.'),
    dst_range: text('A range of destination addresses.'),
    in_interface: text('The interface that the packet came in by.'),
    out_interface: text('The interface that the packet leaves by.'),
    fragment: text('Match the later fragments of a packet.'),
    match: emptyList('Match extensions to load.'),
    ctstate: emptyList('States of the connection, such as `ESTABLISHED`.'),
    syn: oneOf(['ignore', 'match', 'negate'], 'ignore', 'Match packets that open a connection.'),
    tcp_flags: {
      type: 'dict',
      doc: 'Match TCP flags.',
      options: {
        flags: { type: 'list', elements: 'str', doc: 'The flags to look at.' },
        flags_set: { type: 'list', elements: 'str', doc: 'Those of them that must be set.' },
      },
    },
    icmp_type: text('The ICMP type.'),
    limit: text('The highest average rate of matches, such as `5/minute`.'),
    limit_burst: text('How many may match before `limit` applies.'),
    uid_owner: text('The user that sent the packet.'),
    gid_owner: text('The group that sent the packet.'),
    match_set: text('An ipset to look in.'),
    match_set_flags: {
      type: 'str',
      choices: ['src', 'dst', 'src,dst', 'dst,src', 'dst,dst', 'src,src'],
      doc: 'What to look for in `match_set`.',
    },
    comment: text("The rule's comment."),

    jump: text('The target.'),
    goto: text('A chain to go on in, without returning.'),
    reject_with: text('The error to reject with. It implies the target REJECT.'),
    log_prefix: text('The prefix of log messages. It implies the target LOG.'),
    log_level: {
      type: 'str',
      choices: [...'01234567', 'emerg', 'alert', 'crit', 'error', 'warning', 'notice', 'info', 'debug'],
      doc: 'The level of log messages.',
    },
    to_source: text('The new source, for SNAT.'),
    to_destination: text('The new destination, for DNAT.'),
    to_ports: text('The new ports, for REDIRECT and MASQUERADE.'),
    gateway: text('Where TEE sends its copy.'),
    set_dscp_mark: text('The DSCP value to set.'),
    set_dscp_mark_class: text('The DSCP class to set.'),
    set_counters: text('The packet and byte counters of a new rule.'),
  },
  {
    mutuallyExclusive: [
      ['set_dscp_mark', 'set_dscp_mark_class'],
      ['flush', 'policy'],
    ],
    requiredIf: [
      ['jump', 'TEE', ['gateway']],
      ['flush', false, ['chain']],
    ],
    requiredBy: { set_dscp_mark: ['jump'], set_dscp_mark_class: ['jump'], match_set: ['match_set_flags'] },
  },
);

export type IptablesArgs = ArgsOf<typeof options>;
