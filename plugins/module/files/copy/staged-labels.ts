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
import type { Filler, Staged } from './staging.ts';

type Entries = readonly Staged<unknown>[];

/** Gives the entries of one private folder the SELinux labels that they would get if each were written by itself. */
export function labelStaged(
  root: string,
  entries: Entries,
  { label, labelFrom }: Pick<Filler<unknown>, 'label' | 'labelFrom'>,
  platform: Platform,
): Script[] {
  const byLabel = (labelOf: (entry: Staged<unknown>) => string | undefined, give: typeof keepLabel) =>
    [...groupBy(entries, (entry) => labelOf(entry) ?? '')].flatMap(([shared, group]) =>
      shared ? inBatches(group.map(({ place }) => place)).flatMap((batch) => give(shared, batch)) : [],
    );
  const takesDefault = ({ isFolder, old }: Staged<unknown>) => labelFrom === 'path' && !isFolder && !old;
  return [
    ...byLabel(({ old, sourceLabel }) => (old && !sourceLabel ? knownLabel(platform, old) : undefined), keepLabel),
    ...byLabel(({ sourceLabel }) => sourceLabel, copyLabel),
    ...labelEach(root, entries.filter(takesDefault), orDefaultLabel(label), platform),
    ...labelEach(
      root,
      entries.filter((entry) => !takesDefault(entry)),
      label,
      platform,
    ),
  ];
}

function labelEach(root: string, entries: Entries, wanted: FileAttributes, platform: Platform): Script[] {
  const rest = [...entries];
  // A batch that fits with the root before each place fits as places and as destinations.
  return inBatches(entries.map(({ place }) => joinPath(root, place))).flatMap(({ length }) => {
    const batch = rest.splice(0, length);
    const destinations = batch.map(({ name }) => joinPath(root, name));
    return labelNew(
      platform,
      batch.map(({ place }) => place),
      wanted,
      destinations,
    );
  });
}
