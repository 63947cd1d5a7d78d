import { basename, resolve } from 'node:path';
import { buildCollection } from '../../galaxy/collections/build.ts';
import { COLLECTION_NAME } from '../../galaxy/collections/requirement.ts';
import { galaxyError, type Workshop } from '../../galaxy/shared/workshop.ts';
import { checkVacant, collectionSkeleton, copySkeleton, roleSkeleton, writeSkeleton } from '../../galaxy/skeleton.ts';
import { flattenLayers } from '../../scopes/flatten.ts';
import { fromPlain, type PlainObject } from '../../values/plain.ts';
import type { FlagValues } from '../frame/program.ts';
import type { BUILD, COLLECTION_INIT } from './flags.ts';

type InitFlags = FlagValues<typeof COLLECTION_INIT>;

/** What the templates of users' skeletons expect to be defined. */
const PLACEHOLDERS = { author: 'your name', company: 'your company', description: 'your description', license: 'MIT' };

export async function initRole(flags: InitFlags, [name = '']: string[], workshop: Workshop): Promise<void> {
  const { galaxyRoleSkeleton: folder, galaxyRoleSkeletonIgnore: ignored } = workshop.settings;
  const target = resolve(flags.initPath ?? '.', name);
  checkVacant(target, flags.force);
  if (folder) {
    const variables = { role_name: name, min_ansible_version: '2.1', dependencies: [] };
    await copySkeleton({ folder, ignored, render: await renderer(variables, flags, workshop) }, target);
  } else {
    writeSkeleton(roleSkeleton(basename(target)), target);
  }
  workshop.say(`- Role ${name} was created successfully`);
}

export async function initCollection(flags: InitFlags, [full = '']: string[], workshop: Workshop): Promise<void> {
  if (!COLLECTION_NAME.test(full)) throw galaxyError('bad-collection-name', `"${full}" is not a namespace.name`);
  const { galaxyCollectionSkeleton: folder, galaxyCollectionSkeletonIgnore: ignored } = workshop.settings;
  const [namespace = '', name = ''] = full.split('.');
  const target = resolve(flags.initPath ?? '.', namespace, name);
  checkVacant(target, flags.force);
  if (folder) {
    const variables = { namespace, collection_name: name, version: '1.0.0', readme: 'README.md' };
    await copySkeleton({ folder, ignored, render: await renderer(variables, flags, workshop) }, target);
  } else {
    writeSkeleton(collectionSkeleton(namespace, name), target);
  }
  workshop.say(`- Collection ${full} was created successfully`);
}

export async function build(flags: FlagValues<typeof BUILD>, sources: string[], workshop: Workshop): Promise<void> {
  const output = workshop.settings.config.path(flags.output ?? '.');
  for (const source of sources.length > 0 ? sources : ['.']) {
    await buildCollection(resolve(source), { output, force: flags.force }, workshop);
  }
}

async function renderer(own: PlainObject, { extraVars }: InitFlags, { secrets }: Workshop) {
  const { openProject } = await import('../../index.ts');
  const { loadExtraVars } = await import('../../variables/extra-vars.ts');
  const project = await openProject({ secrets });
  const extra = flattenLayers(loadExtraVars(project, extraVars).toReversed(), 'replace');
  const templar = project.templar({ get: () => undefined, names: () => [] });
  const seeing = templar.with(new Map([...fromPlain({ ...PLACEHOLDERS, ...own }), ...extra]));
  return async (path: string) => seeing.settle(() => seeing.renderFile(project.files.readSource(path)));
}
