import { existsSync } from 'node:fs';
import type { Value } from '../../values/value.ts';
import { listAt, textAt } from '../shared/data.ts';
import { galaxyError } from '../shared/workshop.ts';

export const COLLECTION_NAME = /^[a-z_]\w*\.[a-z_]\w*$/i;

const TYPES = { galaxy: 'galaxy', git: 'git', url: 'url', file: 'path', dir: 'path', subdirs: 'path' } as const;

export interface CollectionRequirement {
  readonly type: (typeof TYPES)[keyof typeof TYPES];
  /** `namespace.name` for a Galaxy server, and otherwise a URL or a path. */
  readonly location: string;
  /** A range, or for git a branch, tag or commit. */
  readonly version?: string;
  /** The name or URL of the Galaxy server that has it. */
  readonly server?: string;
}

/** From `namespace.name:range`, `git+URL,ref`, a URL or a path; or from a dict in a requirements file. */
export function parseCollection(entry: Value): CollectionRequirement {
  if (typeof entry === 'string') return fromText(entry);
  const [name, source, version] = ['name', 'source', 'version'].map((key) => textAt(entry, key));
  if (listAt(entry, 'signatures').length > 0) {
    throw galaxyError('unsupported-option', 'fettle cannot check signatures', 'install this one with ansible-galaxy');
  }
  const type = typeNamed(textAt(entry, 'type'));
  const sourceIsLocation = source !== undefined && (type ?? 'galaxy') !== 'galaxy';
  const location = sourceIsLocation ? source : name;
  if (!location) throw galaxyError('bad-requirements', 'a collection needs a name');
  const parsed = fromText(location, type);
  return { ...parsed, version: parsed.version ?? version, server: sourceIsLocation ? undefined : source };
}

function typeNamed(name: string | undefined): CollectionRequirement['type'] | undefined {
  const type = Object.entries(TYPES).find(([known]) => known === name)?.[1];
  if (type || name === undefined) return type;
  throw galaxyError('bad-requirements', `a collection's type is one of ${Object.keys(TYPES).join(', ')}, not ${name}`);
}

function fromText(text: string, given?: CollectionRequirement['type']): CollectionRequirement {
  const [, name = '', range] = /^([\w.]*)(?::|(?=[<>=!])|$)(.*)$/.exec(text) ?? [];
  const type = given ?? guessType(text, name);
  if (type === 'git') {
    const [location = '', version] = text.replace(/^git\+/, '').split(',');
    return { type, location, version };
  }
  if (type !== 'galaxy') return { type, location: text };
  if (COLLECTION_NAME.test(name)) return { type, location: name, version: range || undefined };
  throw galaxyError('bad-collection-name', `"${text}" is not a collection's namespace.name, a path or a URL`);
}

function guessType(text: string, name: string): CollectionRequirement['type'] {
  if (/^git[+@]/.test(text)) return 'git';
  if (/^https?:\/\//.test(text)) return 'url';
  return text.startsWith('file://') || (!COLLECTION_NAME.test(name) && existsSync(text)) ? 'path' : 'galaxy';
}
