import { closeSync, openSync, readSync, type Stats } from 'node:fs';
import { isVault, statusOf } from 'fettle/internal';
import { defineTest, expectString, messageOf, valueError } from 'fettle/plugin';

// These look at the controller's files, not the host's.

const pathTest = (doc: string, run: (path: string) => boolean) => defineTest({ doc, input: expectString, run });
const isSame = (a: Stats, b: Stats) => a.dev === b.dev && a.ino === b.ino;

function existing(path: string): Stats {
  const status = statusOf(path);
  if (status) return status;
  throw valueError(`there is no such file: ${path}`);
}

function isMount(path: string): boolean {
  const [status, parent] = [statusOf(path, { follow: false }), statusOf(`${path}/..`)];
  if (!status || !parent || status.isSymbolicLink()) return false;
  return status.dev !== parent.dev || isSame(status, parent);
}

function startsAsVault(path: string): boolean {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const start = Buffer.alloc(32);
    return isVault(start.subarray(0, readSync(descriptor, start)));
  } catch (error) {
    throw valueError(`cannot tell whether ${path} is a vault: ${messageOf(error)}`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

const abs = pathTest('Whether a path is absolute.', (path) => path.startsWith('/'));
const directory = pathTest('Whether a path is a directory.', (path) => statusOf(path)?.isDirectory() ?? false);
const file = pathTest('Whether a path is a regular file.', (path) => statusOf(path)?.isFile() ?? false);
const link = pathTest(
  'Whether a path is a symbolic link.',
  (path) => statusOf(path, { follow: false })?.isSymbolicLink() ?? false,
);
const mount = pathTest('Whether a path is a mount point.', isMount);
const sameFile = defineTest({
  doc: 'Whether two paths lead to one file.',
  input: expectString,
  parameters: { f2: expectString },
  run: (path, { f2 }) => isSame(existing(path), existing(f2)),
});

export default {
  abs,
  is_abs: abs,
  directory,
  is_dir: directory,
  file,
  is_file: file,
  link,
  is_link: link,
  mount,
  is_mount: mount,
  same_file: sameFile,
  is_same_file: sameFile,
  exists: pathTest('Whether a path exists, following links.', (path) => statusOf(path) !== undefined),
  link_exists: pathTest(
    'Whether a path exists, even as a broken link.',
    (path) => statusOf(path, { follow: false }) !== undefined,
  ),
  vaulted_file: pathTest('Whether a file is encrypted with vault.', startsAsVault),
};
