const VERSION = /^v?(\d+(?:\.\d+)*)(?:[._-]?(a|b|rc)(\d+))?(?:\.post(\d+))?(?:\.dev(\d+))?(?:\+[\w.]+)?$/;
const RELEASE_PARTS = 6;

/** Numbers that sort as PEP 440 sorts versions. Undefined for the rarer spellings, which are left to pip. */
function sortKey(version: string): number[] | undefined {
  const [, release, stage, step, post, dev] = VERSION.exec(version) ?? [];
  const parts = release?.split('.').map(Number);
  if (!parts || parts.length > RELEASE_PARTS) return undefined;
  const stages = ['dev', 'a', 'b', 'rc', 'final'];
  return [
    ...Array.from({ length: RELEASE_PARTS }, (_, i) => parts[i] ?? 0),
    stages.indexOf(stage ?? (dev && !post ? 'dev' : 'final')),
    Number(step ?? 0),
    Number(post ?? -1),
    Number(dev ?? Number.MAX_SAFE_INTEGER),
  ];
}

const countParts = (version: string) => /^v?[\d.]*\d/.exec(version)?.[0].split('.').length ?? 0;

/** Whether the version meets one clause, such as `>=` `1.2`. Undefined when only pip can tell. */
export function meets(version: string, operator: string, bound: string): boolean | undefined {
  const [own, other] = [sortKey(version), sortKey(bound.replace(/\.\*$/, ''))];
  if (!own || !other || bound.includes('+')) return undefined;
  const differsAt = own.findIndex((number, i) => number !== other[i]);
  const order = differsAt < 0 ? 0 : (own[differsAt] ?? 0) - (other[differsAt] ?? 0);
  const written = countParts(bound);
  // Versions of pip disagree on whether 1.0b1 is among 1.0.0.*.
  if (bound.endsWith('.*') && countParts(version) < written) return undefined;
  const agreesIn = (parts: number) => differsAt < 0 || differsAt >= parts;
  const isEqual = bound.endsWith('.*') ? agreesIn(written) : order === 0;
  // `<2` leaves out 2rc1, and `>2` leaves out 2.post1.
  const strictly = (holds: boolean) => (holds && agreesIn(RELEASE_PARTS) ? undefined : holds);
  const answers: Record<string, boolean | undefined> = {
    '==': isEqual,
    '!=': !isEqual,
    '<=': order <= 0,
    '>=': order >= 0,
    '<': strictly(order < 0),
    '>': strictly(order > 0),
    '~=': order >= 0 && agreesIn(written - 1),
  };
  return answers[operator];
}
