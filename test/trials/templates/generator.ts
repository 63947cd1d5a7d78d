// Seeded Jinja templates. Most are well typed, so that they give values; one operand in thirty is of any type.

export const VARIABLES = {
  name: 'Ledger app',
  path: '/srv/{{ word }}/a.b.conf',
  word: 'ledger',
  text: "First line, it's here.\n\n  second-line well-known words--and more\r\nlast <b>&amp; ß é 😀 http://a.example.com/x.\n",
  digits: '0042',
  port: 8080,
  ratio: 0.75,
  flag: true,
  nothing: null,
  numbers: [3, 1, 4, 1, 5, -9, 2.5],
  words: ['pear', 'Apple', 'fig', '{{ word }}', 'apple', ''],
  db: { host: 'db.example.test', port: '{{ port }}', tls: false, tags: ['a', 'b'] },
  users: [
    { name: 'mira', uid: 1201, team: 'Ops', net: { ip: '10.0.0.2' }, shell: '/bin/sh' },
    { name: 'Tomas', uid: 1105, team: 'dev', net: { ip: '10.0.0.10' } },
    { name: 'ines', uid: 1105, team: 'ops', net: { ip: '10.0.0.1' }, shell: '/bin/zsh' },
  ],
};

const words = (text) => text.split(' ');

/** In a form, `S`, `N` and so on in angle quotes stand for a part of that kind. */
const ATOMS = {
  S: [
    ...words(
      `name path word text digits db.host users[0].name words[1] '' 'a' ',' 'e' 'A-b_c' '1.5' '-7' '0x1F' '1e3' 'ǆß' "it's"`,
    ),
    "' x  y '",
  ],
  N: words('0 1 2 -3 7 10 255 port 2.5 -0.5 0.125 1e16 1e-5 ratio 1234567.891 9007199254740993 true 0b11 1_000'),
  I: words('0 1 2 3 5 -1 -2 12'),
  B: words('true false flag db.tls'),
  L: words('numbers words db.tags [] [0] (1,2) [[1,2],[3,4]] [none,true]'),
  D: words("db {} users[1] {'b':1,'A':2} {1:'x',2:'y'} {'a':{'z':[1],'y':none}}"),
  U: ['users'],
  A: words('nothing missing db.missing none name port words db ratio flag digits numbers word 0 db.tags users[2]'),
  K: words("'name' 'uid' 'team' 'net.ip' 'shell'"),
  F: words(
    "'%s' '%5s|' '%-6s|' '%r' '%d' '%05d' '%+d' '%x' '%#o' '%.2f' '%8.3e' '%g' '%.0f' '%.3s' '%c' '%#.3g' '%.3d%%'",
  ),
  G: words(
    "'{}' '{:>8}' '{:*^9}' '{!r}' '{:,}' '{:08.2f}' '{:+.1e}' '{:.3}' '{:#x}' '{:_b}' '{:.1%}' '{:010,d}' '{0}{0}' '{:g}' '{:=+7}'",
  ),
  T: words(
    'string number integer float mapping iterable sequence none boolean true false odd even lower upper defined undefined',
  ),
  O: words('== != < <= > >='),
  W: ['', '', '', '-', '+'],
  X: ['', ' ', '\n', '  a\n  ', 'b ', '\n\n', '\t', 'c\r\n'],
};

const FORMS = {
  S: [
    ...words('upper lower title capitalize trim string urlencode striptags reverse first last pprint indent e').map(
      (name) => `‹S›|${name}`,
    ),
    ...words('upper lower title capitalize swapcase casefold strip lstrip rstrip expandtabs').map(
      (name) => `‹S›.${name}()`,
    ),
    ...words(
      '‹S›~‹A› ‹S›+‹S› ‹S›*‹I› ‹S›[‹I›] ‹S›[‹I›:] ‹S›[:‹I›] ‹S›[‹I›:‹I›:‹I›] ‹F›%‹N› ‹F›%‹S› ‹F›|format(‹A›) ‹G›.format(‹N›) ‹G›.format(‹A›)',
    ),
    ...words(
      '‹S›.strip(‹S›) ‹S›.replace(‹S›,‹S›) ‹S›.replace(‹S›,‹S›,‹I›) ‹S›.center(‹I›) ‹S›.zfill(‹I›) ‹S›.ljust(‹I›,"é") ‹S›.rjust(‹I›) ‹S›.join(words)',
    ),
    ...words(
      '‹S›.removeprefix(‹S›) ‹S›.removesuffix(‹S›) ‹S›.encode().decode() ‹S›|replace(‹A›,‹A›) ‹S›|center(‹I›) ‹S›|trim(‹S›) ‹S›|indent(‹I›,‹B›,‹B›)',
    ),
    ...words(
      '‹S›|truncate(‹I›+6,‹B›) ‹S›|truncate(9,leeway=‹I›) ‹S›|wordwrap(‹I›+4) ‹S›|wordwrap(7,‹B›,"/",‹B›) ‹S›|urlize ‹L›|join(‹S›) ‹U›|join(",",attribute=‹K›)',
    ),
    ...words(
      '‹A›|string ‹A›|pprint ‹A›|tojson|forceescape ‹D›|tojson(2) ‹D›|urlencode ‹D›|xmlattr ‹N›|filesizeformat(‹B›) ‹A›|default(‹S›,‹B›)',
    ),
  ],
  N: [
    ...words('+ - * / // %').map((operator) => `‹N› ${operator} ‹N›`),
    ...words(
      '‹N›**‹I› -‹N› +‹N› ‹N›|abs ‹N›|round ‹N›|round(‹I›) ‹N›|round(‹I›,"ceil") ‹N›|round(‹I›,"floor") ‹A›|int ‹S›|int(‹I›,16) ‹S›|int(base=0) ‹A›|float',
    ),
    ...words(
      '‹S›|length ‹L›|length ‹D›|count ‹S›|wordcount ‹L›|sum ‹U›|sum(attribute=‹K›) ‹L›|min ‹L›|max ‹S›.find(‹S›) ‹S›.rfind(‹S›,‹I›,‹I›) ‹S›.count(‹S›,‹I›)',
    ),
    ...words('‹S›.index(‹S›) ‹L›.count(‹A›) ‹L›.index(‹A›)'),
  ],
  B: [
    ...[
      '‹N› ‹O› ‹N›',
      '‹S› ‹O› ‹S›',
      '‹L› ‹O› ‹L›',
      '‹A› == ‹A›',
      '‹N› ‹O› ‹N› ‹O› ‹N›',
      'not ‹A›',
      '‹S› in ‹S›',
      '‹A› in ‹L›',
      '‹A› not in ‹D›',
    ],
    ...[
      '‹A› is ‹T›',
      '‹A› is not ‹T›',
      '‹N› is divisibleby ‹I›',
      '‹A› is in(‹L›)',
      '‹N› is ge(‹N›)',
      '‹B› and ‹B› or ‹B›',
      '‹S›.startswith(‹S›)',
      '‹S›.endswith((‹S›,‹S›),‹I›)',
    ],
    ...words(
      'isalpha isalnum isdigit isnumeric isdecimal islower isupper istitle isspace isidentifier isascii isprintable',
    ).map((name) => `‹S›.${name}()`),
  ],
  L: [
    ...words(
      '[‹A›,‹A›] (‹A›,) ‹L›+‹L› ‹L›*‹I› ‹L›[‹I›:‹I›] ‹L›[::‹I›] ‹A›|list ‹L›|reverse ‹L›|sort ‹L›|sort(‹B›,‹B›) ‹L›|batch(‹I›) ‹L›|batch(3,‹A›) ‹L›|slice(‹I›,‹A›)',
    ),
    ...words(
      '‹L›|select ‹L›|reject("‹T›") ‹L›|select("‹O›",‹A›) ‹L›|map("string") ‹L›|map("int",‹I›) ‹U›|map(attribute=‹K›) ‹U›|map(attribute=‹K›,default=‹A›) ‹U›|groupby(‹K›)',
    ),
    ...words(
      '‹U›|groupby(‹K›,"x",‹B›) ‹D›|dictsort ‹D›|dictsort(‹B›,"value",‹B›) ‹D›|items ‹D›.keys() ‹D›.values() ‹D›.items() range(‹I›)|list range(‹I›,‹I›,‹I›)[‹I›:]|list',
    ),
    ...words(
      '‹S›.split() ‹S›.split(‹S›) ‹S›.split(none,‹I›) ‹S›.rsplit(‹S›,‹I›) ‹S›.rsplit(maxsplit=‹I›) ‹S›.splitlines(‹B›) ‹S›.partition(‹S›) ‹S›.rpartition(‹S›)',
    ),
  ],
  D: words('{‹S›:‹A›,‹N›:‹A›} dict(‹D›,k=‹A›) dict(‹L›) ‹D›.copy() ‹U›|first ‹U›|max(attribute=‹K›) ‹U›|min(‹B›,‹K›)'),
  U: words(
    '‹U›|sort(attribute=‹K›) ‹U›|sort(‹B›,attribute="uid,name") ‹U›|selectattr(‹K›,"‹T›") ‹U›|rejectattr(‹K›,"‹O›",‹A›) ‹U›|selectattr(‹K›) ‹U›[‹I›:]',
  ),
  A: [
    '‹S›',
    '‹S›',
    '‹N›',
    '‹N›',
    '‹B›',
    '‹L›',
    '‹D›',
    '‹A› if ‹A› else ‹A›',
    '‹A› or ‹A›',
    '‹A› and ‹A›',
    '‹A›|default(‹A›)',
    '‹L›[‹I›]',
    '‹D›[‹S›]',
    '‹D›.get(‹S›,‹A›)',
  ],
};

const TEMPLATES = [
  ...words('S S S N N B L L D U A').map((kind) => `{{ ‹${kind}› }}`),
  '‹X›{{‹W› ‹A› }}‹X›{{ ‹A› -}}‹X›',
  '‹X›{%‹W› if ‹A› ‹W›%}‹X›{{ ‹A› }}{%‹W› elif ‹B› %}‹X›{% else ‹W›%}‹X›{#‹W› note ‹W›#}‹X›{%‹W› endif ‹W›%}‹X›',
  '#jinja2:lstrip_blocks:True\n‹X›{%‹W› for x in ‹L› if ‹B› or x ‹W›%}‹X›{{ loop.revindex }}{{ x }}‹X›{%‹W› else %}‹X›{% endfor ‹W›%}‹X›',
  '{% set v = ‹A› %}{% for x in ‹L› %}{% if loop.first %}{% set v = x %}{% endif %}{{ v }}{{ loop.cycle(1, 2) }}{% endfor %}‹X›{{ v }}',
  '{% macro m(a, b=‹A›) ‹W›%}‹X›{{ a }}{{ b }}{{ varargs|length }}{% endmacro %}{{ m(‹A›) }}‹X›{{ m(‹A›, ‹A›, 3)|string }}',
  '{% set v|upper %}‹X›{{ ‹A› }}{% endset %}{%‹W› raw %}‹X›{{ v }}{%‹W› endraw ‹W›%}‹X›{{ v }}',
  '{% set l = ‹L›|list %}{{ l.append(‹A›) }}{{ l.insert(‹I›, ‹A›) }}{{ l.pop(‹I›) }}{{ numbers.extend(l) }} {{ numbers }}',
  '{% set _ = db.update(‹D›) %}{{ db.setdefault(‹S›, ‹A›) }} {{ db.pop(‹S›, 0) }} {{ db }}',
];

/** Mulberry32. */
function randomSource(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** `count` different templates. */
export function generateTemplates(seed, count) {
  const random = randomSource(seed);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  const expand = (form, depth) => form.replace(/‹(.)›/g, (_, kind) => part(kind, depth));
  const part = (wanted, depth) => {
    const kind = FORMS[wanted] && random() < 1 / 30 ? 'A' : wanted;
    if (!FORMS[kind] || depth === 0 || random() < 0.15) return pick(ATOMS[kind]);
    const form = pick(FORMS[kind]);
    const source = expand(form, form.length === 3 ? depth : depth - 1);
    // Leaving the brackets out now and then tests precedence.
    return random() < 0.1 ? source : `(${source})`;
  };
  const templates = new Set();
  while (templates.size < count) templates.add(expand(pick(TEMPLATES), pick([1, 1, 2, 2, 3])));
  return [...templates];
}
