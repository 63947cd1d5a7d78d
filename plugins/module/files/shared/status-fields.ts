import { CHECKSUM_ALGORITHMS, type FileStatus, type OptionSpecs, type PlainObject } from 'fettle/internal';
import { Float } from 'fettle/plugin';

export const checksumAlgorithmOption = {
  checksum_algorithm: {
    type: 'str',
    default: 'sha1',
    choices: CHECKSUM_ALGORITHMS,
    aliases: ['checksum', 'checksum_algo'],
    doc: 'The kind of checksum to give.',
  },
} as const satisfies OptionSpecs;

/** What both stat and find say about a file. */
export function statusFields(path: string, status: FileStatus): PlainObject {
  const { type, mode } = status;
  const has = (bit: number) => (mode & bit) !== 0;
  return {
    path,
    mode: mode.toString(8).padStart(4, '0'),
    isdir: type === 'directory',
    ischr: type === 'character',
    isblk: type === 'block',
    isreg: type === 'file',
    isfifo: type === 'fifo',
    islnk: type === 'link',
    issock: type === 'socket',
    uid: status.uid,
    gid: status.gid,
    size: status.size,
    inode: status.inode,
    dev: status.device,
    nlink: status.links,
    atime: new Float(status.atime),
    mtime: new Float(status.mtime),
    ctime: new Float(status.ctime),
    wusr: has(0o200),
    rusr: has(0o400),
    xusr: has(0o100),
    wgrp: has(0o20),
    rgrp: has(0o40),
    xgrp: has(0o10),
    woth: has(0o2),
    roth: has(0o4),
    xoth: has(0o1),
    isuid: has(0o4000),
    isgid: has(0o2000),
    pw_name: status.owner,
    gr_name: status.group,
  };
}
