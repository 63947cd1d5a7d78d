/** The kinds of difference that docs/compatibility.md lists, by how each shows. */
const KINDS = {
  'a failed call fails the template even if its value is never used': ({ template, actual }) =>
    / failed: /.test(actual.error ?? '') && /\{%|\|default\(|\.get\(|\|(length|first|last)|[\]}]\)*\[/.test(template),
  'count() works on a list from a variable': ({ template, expected, actual }) =>
    !expected.error && !actual.error && /(numbers|words|tags)\b.*\.count\(/.test(template),
  'a dict cannot hold itself': ({ template, actual }) =>
    /db\.(update|setdefault)/.test(template) && /nested deeper/.test(actual.error ?? ''),
  'truncate() takes only text': ({ actual }) => /'truncate' failed: expected a string/.test(actual.error ?? ''),
  'text from escape or tojson is plain text as a key': ({ expected, actual }) =>
    !actual.error && /Markup\(.*?\): /.test(expected.value ?? ''),
  'default() takes any value as its flag': ({ expected }) => /'boolean' argument must be/.test(expected.error ?? ''),
  'groupby() honours its default': ({ template, expected }) =>
    /groupby\([^)]*"x"/.test(template) && (/has no attribute/.test(expected.error ?? '') || /set v/.test(template)),
  'an undefined item that is not needed does no harm': ({ expected, actual }) =>
    !actual.error && /is undefined|has no (attribute|element)|sequence was empty/.test(expected.error ?? ''),

  'accepted where Python refuses': ({ template, expected }) =>
    (/xmlattr/.test(template) && /CapturedException/.test(expected.error ?? '')) ||
    /xmlattr' failed|end of statement block', got 'if'/.test(expected.error ?? ''),
};

export function knownDifference(difference) {
  return Object.keys(KINDS).find((kind) => KINDS[kind](difference));
}
