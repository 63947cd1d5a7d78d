import {
  type FileAttributes,
  type FileStatus,
  joinPath,
  modeAfter,
  newFolderMode,
  type Placed,
  type Platform,
  parentOf,
  type StreamedContent,
} from 'fettle/internal';
import { type HostFile, ModuleFailure, type Script } from 'fettle/plugin';

interface Named {
  /** Relative to the destination. */
  readonly name: string;
  /** The SELinux label that a copy may take from it. */
  readonly sourceLabel?: string;
}

export interface FileItem extends Named {
  readonly type: 'file';
  /** Of the source. */
  readonly path: string;
  readonly size: number;
  readonly mode: number;
  checksum(): string | undefined | Promise<string>;
  content(): StreamedContent;
}

export interface FolderItem extends Named {
  readonly type: 'directory';
  readonly mode: number;
}

export interface LinkItem extends Named {
  readonly type: 'link';
  readonly target: string;
}

export type Item = FileItem | FolderItem | LinkItem;

export interface NewEntry extends Named {
  readonly item: Item;
  readonly isFolder: boolean;
  /** Undefined for a folder that keeps the mode it is created with. */
  readonly mode?: number;
  /** The file that it replaces. Only GNU's cp can pass its attributes on, so no other host stages one. */
  readonly old?: FileStatus;
}

export interface Staged extends NewEntry {
  /** Where it is made, relative to the root. */
  readonly place: string;
  /** The private folder that the place is in. */
  readonly stage: string;
}

/** A directory to copy. Copying from the controller and within the host differ in all of this. */
export interface TreeSource {
  /** Each directory comes before what it holds. */
  readonly items: readonly Item[];
  /** The SELinux label that the destination takes, if it has to be made. */
  readonly rootLabel?: string;
  /** The parts of the SELinux label that everything gets, and where a new file's other parts come from. */
  readonly label: FileAttributes;
  readonly labelFrom: 'path' | 'folder';
  /** The program that `fill` needs, and whether it sets the files' modes. */
  readonly program: string;
  readonly setsModes: boolean;
  /** Writes the files' content at their places. */
  fill(files: readonly Staged[], platform: Platform): Script;
  /** The attributes to give an item; `isThere` when it needs no copying. */
  attributesOf(item: FileItem | FolderItem, isThere: boolean): FileAttributes;
}

/** What the destination holds, by the items' names. A directory is also listed as `name/.`, which follows a link. */
interface Manifest {
  readonly root: HostFile;
  readonly statuses: ReadonlyMap<string, FileStatus>;
  readonly checksums: ReadonlyMap<string, string>;
}

/** Above this, the programs that one file costs no longer matter. */
const LARGEST_STAGED = 1024 * 1024;

/** Decides what to do about each item. */
export class Sorting {
  /** Already there, though perhaps with other attributes. */
  readonly inPlace: (Placed & { wanted: FileAttributes })[] = [];
  readonly staged: NewEntry[] = [];
  /** Files that need more care than staging gives, and so are read and written one by one. */
  readonly singly: FileItem[] = [];
  readonly links: LinkItem[] = [];
  /** Directories that are reached through a link, which tar may refuse to follow. */
  readonly #linked = new Set<string>();

  constructor(
    private readonly source: TreeSource,
    private readonly manifest: Manifest,
    private readonly mayStage: boolean,
  ) {}

  async sort(force: boolean): Promise<this> {
    for (const item of this.source.items.map((given) => this.#labelled(given))) {
      const status = this.manifest.statuses.get(item.name);
      if (item.type === 'directory') this.#addFolder(item, status);
      else if (status && !force) continue;
      else if (item.type === 'link') this.links.push(item);
      else await this.#addFile(item, status);
    }
    return this;
  }

  /** As in Ansible, only a new directory, with all that it holds, takes the SELinux labels of its source. */
  #labelled(item: Item): Item {
    if (item.sourceLabel === undefined || item.type === 'directory') return item;
    const { root, statuses } = this.manifest;
    const parent = parentOf(item.name);
    const isParentNew = parent === '.' ? !root.status : !statuses.has(parent);
    return isParentNew ? item : { ...item, sourceLabel: undefined };
  }

  #addFolder(item: FolderItem, status: FileStatus | undefined): void {
    const { root, statuses } = this.manifest;
    const { name, sourceLabel } = item;
    const path = joinPath(root.path, name);
    const folder = statuses.get(`${name}/.`);
    if (status && !folder) throw new ModuleFailure(`${path} already exists, and is not a directory`);
    if (status?.type === 'link' || this.#linked.has(parentOf(name))) this.#linked.add(name);
    const wanted = this.source.attributesOf(item, folder !== undefined);
    const mode = wanted.mode === undefined ? undefined : newFolderMode(root, wanted.mode);
    if (folder) this.inPlace.push({ path: `${path}/.`, status: folder, wanted });
    else this.staged.push({ item, name, isFolder: true, mode, sourceLabel });
  }

  async #addFile(item: FileItem, old: FileStatus | undefined): Promise<void> {
    const { root, checksums } = this.manifest;
    const { name, sourceLabel } = item;
    const checksum = old?.type === 'file' && old.size === item.size ? checksums.get(name) : undefined;
    const isThere = checksum !== undefined && checksum === (await item.checksum());
    const wanted = this.source.attributesOf(item, isThere);
    if (old && isThere) this.inPlace.push({ path: joinPath(root.path, name), status: old, wanted });
    else if (!this.#canStage(item, old)) this.singly.push(item);
    else {
      const mode = modeAfter({ ...root, status: old ?? null }, wanted);
      this.staged.push({ item, name, isFolder: false, mode, old, sourceLabel });
    }
  }

  /** Staging needs a UTF-8 name, and a way to carry the old file's attributes over. */
  #canStage({ name, size }: FileItem, old: FileStatus | undefined): boolean {
    const { root, checksums } = this.manifest;
    if (!this.mayStage || size > LARGEST_STAGED || this.#linked.has(parentOf(name)) || /\p{Surrogate}/u.test(name))
      return false;
    return !old || (old.type === 'file' && checksums.has(name) && root.platform.tools === 'gnu');
  }
}
