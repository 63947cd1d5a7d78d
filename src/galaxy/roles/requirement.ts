import { basename } from 'node:path';
import { isDict, type Value } from '../../values/value.ts';
import { textAt } from '../shared/data.ts';
import { galaxyError } from '../shared/workshop.ts';

export interface RoleRequirement {
  /** The folder that it is installed as. */
  readonly name: string;
  /** A repository, a URL, a path, or `owner.role` on a Galaxy server. */
  readonly src: string;
  readonly scm?: string;
  readonly version?: string;
}

/** From `src,version,name`, or from a dict in a requirements file or in a role's dependencies. */
export function parseRole(entry: Value): RoleRequirement {
  const short = typeof entry === 'string' ? entry : textAt(entry, 'src') ? undefined : textAt(entry, 'role');
  const [written = '', version, name, extra] = (short ?? textAt(entry, 'src') ?? textAt(entry, 'name') ?? '')
    .split(',')
    .map((part) => part.trim());
  if (written === '' || extra !== undefined) {
    throw galaxyError('bad-requirements', 'a role needs a src or a name, or the form src,version,name');
  }
  const [, prefix, src = written] = /^(git|hg)\+(.*)$/.exec(written) ?? [];
  const isRepository = /^https?:\/\/github\.com\/(?!.*\.tar\.gz$)|^git@|^(git|ssh):\/\/|\/.*\.git$/.test(src);
  const given = isDict(entry) && entry.has('src') ? (textAt(entry, 'name') ?? textAt(entry, 'role')) : undefined;
  return {
    name: checkedName(name || given || nameFrom(src)),
    src,
    scm: prefix ?? textAt(entry, 'scm') ?? (isRepository ? 'git' : undefined),
    version: version || textAt(entry, 'version'),
  };
}

/** A role's other dependencies are in the project or in a collection. */
export const canBeFetched = ({ src, scm }: RoleRequirement): boolean =>
  scm !== undefined || src.includes('://') || /^[\w-]+\.[\w-]+$|\.(tar(\.gz)?|tgz)$/.test(src);

export const describeRole = ({ name, version }: RoleRequirement): string => (version ? `${name} (${version})` : name);

/** It may have subfolders, but may not lead out of the folder of roles. */
export function checkedName(name: string): string {
  if (name.split('/').every((part) => !['', '.', '..'].includes(part))) return name;
  throw galaxyError('bad-role-name', `"${name}" cannot be the name of a role`);
}

function nameFrom(src: string): string {
  return /:\/\/|@/.test(src) ? basename(src).replace(/^.*:|\.(git|tar\.gz)$/g, '') : basename(src);
}
