import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { metaFile } from '../../galaxy/roles/installed.ts';
import { dictAt, readDict } from '../../galaxy/shared/data.ts';
import { namesIn } from '../../galaxy/shared/folders.ts';
import type { Collections } from '../../playbook/collections.ts';
import type { Project } from '../../project/project.ts';
import { compareText } from '../../text/strings.ts';
import { str } from '../../values/repr.ts';
import type { Dict } from '../../values/value.ts';
import type { Documentation, Library } from './library.ts';
import { toPage } from './render.ts';
import { writtenEntry } from './written.ts';

interface RoleFolder {
  readonly path: string;
  readonly collection?: string;
}

export function roleLibrary({ settings, collections }: Project, { entryPoint }: { entryPoint?: string }): Library {
  const besidePlaybook = join(settings.playbookDir ?? settings.config.cwd, 'roles');
  const roles = findRoles([...settings.rolesPath, besidePlaybook], collections);
  return {
    names: () => [...roles.keys()].sort(compareText),
    async summarize(name) {
      const role = roles.get(name);
      const entries = role ? entriesOf(specsOf(role, entryPoint)) : [];
      const summaries = Object.fromEntries(entries.map((entry) => [entry.name, entry.summary]));
      return { summary: summaries.main ?? '', listed: { collection: role?.collection ?? '', entry_points: summaries } };
    },
    pathOf: (name) => roles.get(name)?.path ?? '',
    async find(name) {
      const role = roles.get(name);
      return role && describe(name, role, entryPoint);
    },
  };
}

const specsOf = (role: RoleFolder, wanted: string | undefined): Dict =>
  new Map([...entryPointsOf(role)].filter(([point]) => point === (wanted ?? point)));

const entriesOf = (specs: Dict) =>
  Array.from(specs.keys(), str).map((point) => writtenEntry(point, dictAt(specs, point)));

function describe(name: string, role: RoleFolder, wanted: string | undefined): Documentation {
  const specs = specsOf(role, wanted);
  const pages = entriesOf(specs).map((entry) =>
    toPage({ ...entry, name: `${name}, entry point ${entry.name}` }, 'role'),
  );
  return {
    page: () => pages.join('') || `> ROLE ${name} has no argument_specs\n`,
    document: () => ({ collection: role.collection ?? null, entry_points: specs, path: role.path }),
  };
}

/** Every role in the folders and in the collections, by name. The first of a name wins. */
function findRoles(folders: readonly string[], collections: Collections): Map<string, RoleFolder> {
  const within = (folder: string, collection?: string) =>
    namesIn(folder)
      .filter((name) => ['meta', 'tasks'].some((part) => existsSync(join(folder, name, part))))
      .map((name) => [collection ? `${collection}.${name}` : name, { path: join(folder, name), collection }] as const);
  const inCollections = collections.installed().flatMap((name) => {
    const folder = collections.find(name);
    return folder ? within(join(folder, 'roles'), name) : [];
  });
  return new Map([...folders.flatMap((folder) => within(folder)), ...inCollections].reverse());
}

/** The role's argument_specs: what each of its entry points takes. */
function entryPointsOf({ path }: RoleFolder): Dict {
  const file = metaFile(path, 'argument_specs') ?? metaFile(path);
  return dictAt(file && readDict(file), 'argument_specs');
}
