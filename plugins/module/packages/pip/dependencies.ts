import { canonicalName, type Installed } from './requirements.ts';
import { meets } from './version.ts';

/** What is known of the Python that the packages are for. */
export interface Interpreter {
  /** Such as 3.11. */
  readonly version?: string;
  readonly kernel: string;
}

/** As in `name[extra] (>=1,<2); python_version < "3.11"`. One with a URL does not match. */
const REQUIREMENT = /^([\w.-]+) *(?:\[(.*?)\])? *\(?([<>=!~][^;()]*)?\)? *(?:;(.*))?$/;
const CLAUSE = /^ *([<>=!~]+) *(\S+) *$/;
const COMPARISON = /(\w+) *([<>=!~]+) *(?:"([^"]*)"|'([^']*)')/g;

/** Whether all that the package needs is there, to any depth. Whatever cannot be judged here counts as missing. */
export function hasDependencies(name: string, installed: ReadonlyMap<string, Installed>, python: Interpreter): boolean {
  const seen = new Set<string>();
  const isComplete = (name: string, extra: string): boolean => {
    if (seen.has(`${name}[${extra}]`)) return true;
    seen.add(`${name}[${extra}]`);
    return installed.get(name)?.requires.every((requirement) => isMet(requirement, extra)) ?? false;
  };
  const isMet = (requirement: string, extra: string): boolean => {
    const [, written, extras = '', clauses, marker] = REQUIREMENT.exec(requirement) ?? [];
    const condition = marker ?? requirement.split(';')[1];
    if (condition && !mayApply(condition, python, extra)) return true;
    const name = canonicalName(written ?? '');
    const version = installed.get(name)?.version;
    const allows = (clause: string) => {
      const [, operator = '', bound = ''] = CLAUSE.exec(clause) ?? [];
      return meets(version ?? '', operator, bound);
    };
    const wanted = ['', ...extras.split(',').map((one) => canonicalName(one.trim()))];
    return (clauses?.split(',') ?? []).every(allows) && wanted.every((one) => isComplete(name, one));
  };
  return isComplete(name, '');
}

/** False only for a marker of PEP 508 that is surely false. Markers have no `not`, so what is unknown counts as true. */
function mayApply(marker: string, python: Interpreter, extra: string): boolean {
  let rest = marker
    .replace(COMPARISON, (_, variable, operator, double, single) =>
      compare(variable, operator, double ?? single, python, extra) === false ? 'F' : 'T',
    )
    .replaceAll(' ', '');
  const reduce = (flat: string) => (flat.split('or').some((term) => !term.split('and').includes('F')) ? 'T' : 'F');
  const innermost = /\(([^()]*)\)/;
  while (innermost.test(rest)) rest = rest.replace(innermost, (_, flat) => reduce(flat));
  return reduce(rest) === 'T';
}

function compare(variable: string, operator: string, value: string, python: Interpreter, extra: string) {
  const { version, kernel } = python;
  if (version && variable === 'python_version') return meets(version, operator, value);
  if (version && variable === 'python_full_version') {
    const isSameSeries = value.startsWith(`${version}.`) && !/^\d+\.\d+\.0/.test(value);
    const [first, last] = [0, 999].map((micro) => meets(`${version}.${micro}`, operator, value));
    return first === last && !isSameSeries ? first : undefined;
  }
  const known: Record<string, string | undefined> = {
    extra,
    os_name: 'posix',
    platform_system: kernel,
    sys_platform: { Linux: 'linux', Darwin: 'darwin' }[kernel],
    // Others name their folders differently, so their version is not known either.
    implementation_name: version && 'cpython',
    platform_python_implementation: version && 'CPython',
  };
  if (known[variable] === undefined || (operator !== '==' && operator !== '!=')) return undefined;
  return (known[variable] === (variable === 'extra' ? canonicalName(value) : value)) === (operator === '==');
}
