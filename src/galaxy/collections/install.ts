import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { FettleError } from '../../diagnostics/diagnostic.ts';
import { isInside } from '../../machine/file-system.ts';
import type { InstallOptions } from '../roles/install.ts';
import { copyFolder, replaceFolder } from '../shared/folders.ts';
import { galaxyError, type Workshop } from '../shared/workshop.ts';
import { builtForm } from './build.ts';
import { collectionsIn } from './metadata.ts';
import type { CollectionRequirement } from './requirement.ts';
import type { Candidate } from './sources.ts';
import { CollectionSupplier, type SupplyOptions } from './supplier.ts';

/** `path` is an `ansible_collections` folder. What is in one of `searched` counts as installed; the first wins. */
type Options = InstallOptions & SupplyOptions & { readonly searched: readonly string[] };

export async function installCollections(
  wanted: readonly CollectionRequirement[],
  options: Options,
  workshop: Workshop,
) {
  const installed = options.searched.toReversed().flatMap(collectionsIn);
  const supplier = new CollectionSupplier(new Map(installed.map((info) => [info.name, info])), options, workshop);
  const chosen = await supplier.choose(wanted);
  if (chosen.every(({ fetch }) => !fetch)) {
    return workshop.say(
      'Nothing to do. All requested collections are already installed. If you want to reinstall them, consider using `--force`.',
    );
  }
  workshop.say('Process install dependency map\nStarting collection install process');
  for (const candidate of chosen) {
    try {
      await install(candidate, options.path, workshop);
    } catch (error) {
      if (!(error instanceof FettleError) || !options.ignoreErrors || workshop.signal.aborted) throw error;
      workshop.report({
        ...error.diagnostic,
        severity: 'warning',
        summary: `skipping ${candidate.name}: ${error.message}`,
      });
    }
  }
}

async function install({ name, version, fetch }: Candidate, root: string, workshop: Workshop): Promise<void> {
  if (!fetch) return workshop.say(`'${name}:${version}' is already installed, skipping.`);
  const { folder: source } = await fetch();
  const target = join(root, ...name.split('.'));
  if (existsSync(target) && isInside(realpathSync(target), source)) {
    throw galaxyError('install-over-source', `installing ${name} at ${target} would replace its own source`);
  }
  // The target may lie within the source, so the files are collected before anything is made there.
  const built = builtForm(source, workshop);
  workshop.say(`Installing '${name}:${version}' to '${target}'`);
  replaceFolder(target, (fresh) => copyFolder(built, fresh));
  if (built !== source) workshop.say(`Created collection for ${name}:${version} at ${target}`);
  workshop.say(`${name}:${version} was installed successfully`);
}
