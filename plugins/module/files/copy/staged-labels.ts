import {
  copyLabel,
  type FileAttributes,
  groupBy,
  inBatches,
  joinPath,
  keepLabel,
  knownLabel,
  labelNew,
  orDefaultLabel,
  type Platform,
} from 'fettle/internal';
import type { Script } from 'fettle/plugin';
import type { Staged, TreeSource } from './tree-items.ts';

/** Gives the entries of one private folder the SELinux labels that they would get if each were written by itself. */
export function labelStaged(
  root: string,
  entries: readonly Staged[],
  { label, labelFrom }: TreeSource,
  platform: Platform,
): Script[] {
  const byLabel = (labelOf: (entry: Staged) => string | undefined, give: typeof keepLabel) =>
    [...groupBy(entries, (entry) => labelOf(entry) ?? '')].flatMap(([shared, group]) =>
      shared ? inBatches(group.map(({ place }) => place)).flatMap((batch) => give(shared, batch)) : [],
    );
  const takesDefault = ({ isFolder, old }: Staged) => labelFrom === 'path' && !isFolder && !old;
  const others = entries.filter((entry) => !takesDefault(entry));
  return [
    ...byLabel(({ old, sourceLabel }) => (old && !sourceLabel ? knownLabel(platform, old) : undefined), keepLabel),
    ...byLabel(({ sourceLabel }) => sourceLabel, copyLabel),
    ...labelEach(root, entries.filter(takesDefault), orDefaultLabel(label), platform),
    ...labelEach(root, others, label, platform),
  ];
}

function labelEach(root: string, entries: readonly Staged[], wanted: FileAttributes, platform: Platform): Script[] {
  const rest = [...entries];
  // A batch that fits with the root before each place fits as places and as destinations.
  return inBatches(entries.map(({ place }) => joinPath(root, place))).flatMap(({ length }) => {
    const batch = rest.splice(0, length);
    const places = batch.map(({ place }) => place);
    const destinations = batch.map(({ name }) => joinPath(root, name));
    return labelNew(platform, places, wanted, destinations);
  });
}
