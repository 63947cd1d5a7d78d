// Generators of questions for compare.ts, by topic.
import fc from 'fast-check';

const pick = (words) => fc.constantFrom(...words.split(' '));
/** Text made of these pieces. `·` is a space, and `¶` a line end. */
const textOf = (pieces, maxLength = 8) =>
  fc
    .array(pick(pieces), { maxLength, size: 'max' })
    .map((parts) => parts.join('').replaceAll('·', ' ').replaceAll('¶', '\n'));
const question = (kind, ...args) => fc.tuple(fc.constant(kind), ...args);
/** One of the expressions, with the variables generated. */
const render = (expressions, variables) =>
  question('render', fc.constantFrom(...expressions), fc.record(variables).map(JSON.stringify));

const prose = textOf(
  'word a longer-than-most · · · · · ¶ : # - \' " é 😀 \t \\ , ? [ \u2028 \x85 \xa0 yes 1 .5 ~ --- =',
  40,
);
const scalar = fc.oneof(
  prose,
  textOf('a b · ¶ : 0 1 . - on e+1 _', 4),
  fc.integer(),
  fc.constantFrom(null, true, 1.5, 1e-7),
);
const { data } = fc.letrec((tie) => ({
  data: fc.oneof(
    { maxDepth: 4 },
    scalar,
    fc.array(tie('data'), { maxLength: 4 }),
    fc.dictionary(fc.oneof(prose, pick('a b c key')), tie('data'), { maxKeys: 4 }),
  ),
}));

const octet = pick('0 1 2 3 127 128 254 255');
const ipv4 = fc.tuple(pick('10.0 192.168 8.8 224.0 127.0'), octet, octet).map((parts) => parts.join('.'));
const ipv6 = pick('::1 fd00:: fd00::1 2001:db8::ff 2600:0:0:1::2 fe80::1:0 ::ffff:1.2.3.4 2002:808:808::1 ff02::1');
const ip = fc
  .tuple(fc.oneof(ipv4, ipv4, ipv6), fc.constantFrom('', ...'/0 /8 /24 /25 /30 /31 /32 /64 /127'.split(' ')))
  .map((parts) => parts.join(''));
const IP_QUERIES = `6to4 address broadcast cidr first_usable gateway host hostmask int ip/prefix ip_netmask ipv4 ipv6
  last_usable link-local multicast net netmask network next_usable peer previous_usable private public range_usable revdns
  size size_usable subnet type unicast wrap 0 2 -1 10.0.0.0/8`;

const numbers = fc.array(fc.oneof(fc.integer({ min: -3, max: 40 }), fc.integer({ min: 0, max: 70_000 })), {
  maxLength: 60,
  size: 'max',
});
const path = textOf('/ / a b . .. c.d \\ c:', 6);
const version = textOf('1 0 2 10 . . . - a rc b post dev + _ A', 6);
const dotted = fc
  .tuple(pick('1.0 1.0.0 1.2.3 1.10.0'), textOf('a1 b2 -rc.1 -1 .post1 .dev0 +b.1 -a', 2))
  .map((parts) => parts.join(''));
const smallDict = fc.letrec((tie) => ({
  dict: fc.dictionary(
    pick('a b c'),
    fc.oneof({ maxDepth: 2 }, fc.nat(2), fc.array(fc.nat(3), { maxLength: 3 }), tie('dict')),
  ),
})).dict;

const PLAY = `---
- hosts: &all all # everyone
  vars:
    ports: [80, 443]
    user: {name: "a b", shell: '/bin/sh'}
    text: |
      one
        two

    folded: >-
      three
      four
  tasks:
  - name: a long
      name
    command: echo "{{ x }}"
    when:
      - a == 'b'
      - "c
        d"
    <<: {tags: *all}
`;
/** A playbook with a few characters typed in or deleted. */
const mistyped = fc
  .array(fc.tuple(fc.nat(PLAY.length), fc.nat(2), textOf('· · ¶ \t : - # " \' , [ } \r', 2)), {
    minLength: 1,
    maxLength: 2,
  })
  .map((edits) => edits.reduce((text, [at, cut, typed]) => text.slice(0, at) + typed + text.slice(at + cut), PLAY));

export const TOPICS = {
  'yaml-mistyped': question('yaml', mistyped),
  'yaml-reading': question(
    'yaml',
    textOf('a b 1 : :· :· -· -· ¶ ¶ ¶·· ¶·· · [ ] { } ,· " \' # | > |- >+ &x *x ?· \t \r¶ !!str· ---', 12),
  ),
  'yaml-scalars': question(
    'yaml',
    textOf('0 1 7 9 60 : . _ - + e E x b o inf .NaN 2001-01-02 T01:02:03 Z ·', 5).map((text) => `a: ${text}`),
  ),
  'yaml-blocks': question(
    'yaml',
    fc
      .tuple(pick('| > |- >- |+ >+ |2 >1 " x'), textOf('¶ ¶ ¶·· ¶·· ¶··· ¶· a b · \t # ¶k: "'))
      .map(([head, body]) => `a: ${head}${body}`),
  ),
  'yaml-writing': render(
    [
      'v | to_yaml',
      'v | to_nice_yaml',
      'v | to_nice_yaml(indent=2, width=20, sort_keys=false)',
      'v | to_yaml(width=10, explicit_start=true, explicit_end=true)',
      'v | to_yaml(default_flow_style=true, indent=3)',
      'v | to_nice_yaml(default_style=s, width=30)',
      'v | to_yaml(canonical=true)',
    ],
    { v: data, s: pick('| > " \'') },
  ),
  'json-writing': render(['v | to_json', 'v | to_nice_json', 'v | to_json(ensure_ascii=false, indent=0)'], { v: data }),
  'json-reading': question('json', textOf('[ ] { } "a": "b" , 1 - 0 . e5 " \\ \\u00e9 \\ud83d null NaN · ¶', 7)),
  regex: question(
    'regex',
    fc
      .tuple(
        fc.constantFrom('', '', '(?i)', '(?m)', '(?s)', '(?x)', '(?a)'),
        textOf(
          'a b A é . ^ $ \\b \\B \\w \\W \\d \\s \\S \\Z \\- [ab] [^a] [\\W1] [^\\W_] []a] [a-] * + ? *? {,2} {2} { } | (a|b) (a) (?:a|) \\1 (?i:a) (?=a) (?<!b) (?>a*) · # ¶',
          5,
        ),
      )
      .map((parts) => parts.join('')),
    textOf('a a b A é É 😀 1 ٣ _ - · ¶ \r { ]', 6),
  ),
  'key-value': question('key-value', textOf('a b= c=d = · · · ¶ " \' \\ \\n \\= \\1 {{ }} {% %} \t', 9)),
  command: question('command', textOf('a b=1 chdir= creates=x · · · ¶ " \\ {{ }}', 9)),
  shlex: question('shlex', textOf('a b · · ¶ " \' \\ # $', 9), fc.boolean()),
  fnmatch: question('fnmatch', textOf('a b - ] ! / é', 3), textOf('a b * * ? [ ] [! - a-b b-a ^ \\', 5)),
  literal: question('literal', textOf("1 0 1. .5 e3 _ 0x1f - 'a' \"b\" r '\\n' None True [ ] ( ) {1: } , · #", 6)),
  sets: render(
    ['union', 'intersect', 'difference', 'symmetric_difference'].flatMap((name) => [
      `a | ${name}(b)`,
      `a | ${name}(a[:5] + b[:2])`,
    ]),
    { a: numbers, b: numbers },
  ),
  combine: render(['a | combine(b, c, recursive=r, list_merge=m)'], {
    a: smallDict,
    b: smallDict,
    c: smallDict,
    r: fc.boolean(),
    m: pick('replace keep append prepend append_rp prepend_rp'),
  }),
  paths: render(
    [
      ...'basename dirname splitext normpath win_basename win_dirname win_splitdrive'
        .split(' ')
        .map((name) => `a | ${name}`),
      '[a, b] | path_join',
      '[a, b] | commonpath',
      "('/' ~ a) | relpath('/' ~ b)",
    ],
    { a: path, b: path },
  ),
  text: render(
    [
      't | quote',
      't | b64decode',
      't | urldecode',
      't | urlsplit',
      "t | comment('xml')",
      't is url',
      't | regex_escape',
    ],
    {
      t: textOf("a YQ = http: // / @ : 80 ? # %41 %e9 + · ¶ ' é [::1]"),
    },
  ),
  numbers: render(
    [
      'n | human_readable',
      '(n ~ u) | human_to_bytes',
      'n | log',
      'n | log(2)',
      'n | root(3)',
      'n | pow(0.3)',
      'n | random(seed=u)',
      'range(9) | shuffle(seed=n + 1)',
      "'52:54' | community.general.random_mac(seed=n)",
    ],
    { n: fc.oneof(fc.nat(5000), fc.maxSafeNat()), u: pick('K MB Gb B k') },
  ),
  versions: render(
    [
      "[a is version(b, '<'), a is version(b)]",
      "[c is version(d, '<', version_type=t), c is version(d, version_type=t)]",
    ],
    { a: version, b: version, c: dotted, d: dotted, t: pick('loose strict semver pep440') },
  ),
  dates: render(
    [
      'f | strftime(n)',
      "(('%Y-%m-%d %H:%M:%S' | strftime(n)) | to_datetime).strftime(f)",
      'g | strftime(n) | to_datetime(g)',
      "('%F %T' | strftime(n) | to_datetime) - ('2001-02-03 04:05:06' | to_datetime)",
    ],
    {
      n: fc.integer({ min: -1e9, max: 2e9 }),
      f: textOf('%a %-d %_m %^b %c %C %e %G %g %I %j %k %l %p %P %r %s %u %U %V %w %W %x %y %z %Z %5H %f %% ·', 4),
      g: pick('%c %x%X %Y-%j %G-%V-%u %Y-%U-%a %Y-%W-%w %y%m%d%I%p %B%d,%Y%z'),
    },
  ),
  addresses: render(
    [
      'a | ansible.utils.ipaddr(q)',
      'a | ansible.utils.ipaddr(q)',
      '[a, b] | ansible.utils.ipaddr(q)',
      'a | ansible.utils.ipsubnet(p)',
      'a | ansible.utils.ipsubnet(p, n)',
      '[a | ansible.utils.nthhost(n), a | ansible.utils.next_nth_usable(n), a | ansible.utils.ipmath(n)]',
      '[a | ansible.utils.network_in_network(b), a | ansible.utils.network_in_usable(b)]',
      '[a, b] | ansible.utils.cidr_merge',
      '[a is ansible.utils.ip, a is ansible.utils.private, a is ansible.utils.public, a is ansible.utils.in_network(b)]',
    ],
    {
      a: ip,
      b: ip,
      q: fc.constantFrom(...IP_QUERIES.split(/\s+/)),
      p: fc.constantFrom(16, 26, 32),
      n: fc.integer({ min: -3, max: 3 }),
    },
  ),
  'json-query': render(['v | to_json | from_json | community.general.json_query(q)'], {
    v: smallDict,
    q: textOf(
      'a b .a .c * .* [] [*] [0] [::-1] [?@>`0`] [?a] |@ ||b &&c ==b !a |length(@) |keys(@) |max(@) |to_string(@) .[a,b] .{x:a} |sort_by(@,&@) |contains(@,`1`)',
      4,
    ),
  }),
};
