import { type Catalog, sharingFile } from 'fettle/internal';

type Load<Plugin> = () => Promise<{ default: Readonly<Record<string, Plugin>> }>;

/** For one collection's prefix, makes the catalog entries of a file from its plugins' names with spaces between. */
export function fileOf<Plugin>(prefix = ''): (names: string, load: Load<Plugin>) => Catalog<Plugin> {
  return (names, load) =>
    sharingFile(
      names.split(/\s+/).map((name) => prefix + name),
      load,
    );
}
