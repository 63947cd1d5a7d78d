import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dumpYaml } from '../../formats/yaml/dump.ts';
import { writeAtomically } from '../../machine/write-atomically.ts';
import { fromPlain } from '../../values/plain.ts';
import type { Workshop } from '../shared/workshop.ts';
import { archiveName, builtForm, pack } from './build.ts';
import type { CollectionRequirement } from './requirement.ts';
import { CollectionSupplier, type SupplyOptions } from './supplier.ts';

/** Saves the archives of collections and their dependencies, with a requirements.yml that installs them offline. */
export async function downloadCollections(
  wanted: readonly CollectionRequirement[],
  options: SupplyOptions & { readonly path: string },
  workshop: Workshop,
): Promise<void> {
  const { path } = options;
  workshop.say('Process download dependency map');
  const chosen = await new CollectionSupplier(new Map(), options, workshop).choose(wanted);
  workshop.say(`Starting collection download process to '${path}'`);
  mkdirSync(path, { recursive: true });
  const save = (name: string, data: string | Buffer) => writeAtomically(join(path, name), data, { mode: 0o644 });
  for (const { name, version, fetch } of chosen) {
    if (!fetch) continue;
    workshop.say(`Downloading collection '${name}:${version}' to '${path}'`);
    const { folder, archive } = await fetch();
    save(archiveName({ name, version }), readFileSync(archive ?? (await pack(builtForm(folder, workshop), workshop))));
    workshop.say(`Collection '${name}:${version}' was downloaded successfully`);
  }
  workshop.say(`Writing requirements.yml file of downloaded collections to '${join(path, 'requirements.yml')}'`);
  const collections = chosen.map((collection) => ({ name: archiveName(collection), version: collection.version }));
  save('requirements.yml', dumpYaml(fromPlain({ collections })));
}
