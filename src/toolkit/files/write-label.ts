import { type Script, sh } from '../../session/script.ts';
import type { FileAttributes } from './options.ts';
import type { HostFile } from './read.ts';
import { copyLabel, keepLabel, knownLabel, labelNew, orDefaultLabel } from './selinux.ts';

/** Ansible's modules differ in where a written file's SELinux label comes from. `seuser` and the like go on top. */
export interface LabelOptions {
  /**
   * For a new file: the policy's default for the path as it is written (the usual), that for the path with its links
   * resolved, or the label that the kernel gives a file in that folder.
   */
  readonly labelFrom?: 'path' | 'real-path' | 'folder';
  /** A file that is replaced counts as new. Otherwise it keeps its label. */
  readonly dropsLabel?: boolean;
  /** The label of the file that this one copies, which comes before all of that. */
  readonly sourceLabel?: string;
}

export interface Labelling {
  /** The file must be made under its own name, in a folder like its own. */
  readonly isByKernel: boolean;
  /** Labels `path`, which will take the place of `destination`. */
  apply(path: Script, destination: Script): Script[];
}

export function planLabel(file: HostFile, options: LabelOptions & FileAttributes): Labelling {
  const { platform, link, status } = file;
  const { labelFrom = 'path', dropsLabel, sourceLabel } = options;
  const replaced = link && file.realPath === file.path ? link.status : status;
  const kept = !replaced || dropsLabel || sourceLabel ? undefined : knownLabel(platform, replaced);
  const isNew = platform.selinux && !kept && !sourceLabel;
  const wanted = isNew && labelFrom !== 'folder' ? orDefaultLabel(options) : options;
  return {
    isByKernel: isNew && labelFrom === 'folder',
    apply: (path, destination) => [
      ...keepLabel(kept, [path]),
      ...copyLabel(sourceLabel, [path]),
      ...labelNew(platform, [path], wanted, [
        labelFrom === 'real-path' ? sh`"$(readlink -f ${destination})"` : destination,
      ]),
    ],
  };
}
