import { readlinkSync } from 'node:fs';
import { posix } from 'node:path';
import { expandEnvironment, expandUser, glob, statusOf, tuple } from 'fettle/internal';
import { defineFilter, expectString, isTruthy, optional, type Value, valueError } from 'fettle/plugin';
import { expectItems } from '../shared/sequences.ts';

// Python's os.path, which differs from node:path wherever a path is empty or ends with a slash.

const WINDOWS_DRIVE = /^(?:[\\/]{2}(?:\?[\\/]UNC[\\/])?[^\\/]*(?:[\\/][^\\/]*)?|[^\\/]:)?/i;
/** Linux gives up on a path after this many links. */
const MOST_LINKS = 40;

const pathFilter = (doc: string, run: (path: string) => Value) => defineFilter({ doc, input: expectString, run });

function splitPath(path: string): [folder: string, name: string] {
  const cut = path.lastIndexOf('/') + 1;
  return [path.slice(0, cut).replace(/(?<=[^/])\/+$/, ''), path.slice(cut)];
}

function splitDrive(path: string): [drive: string, rest: string] {
  const drive = WINDOWS_DRIVE.exec(path)?.[0] ?? '';
  return [drive, path.slice(drive.length)];
}

function splitWindowsPath(path: string): [folder: string, name: string] {
  const [drive, rest] = splitDrive(path);
  const cut = Math.max(rest.lastIndexOf('/'), rest.lastIndexOf('\\')) + 1;
  return [drive + rest.slice(0, cut).replace(/(?<=.)[\\/]+$/s, ''), rest.slice(cut)];
}

function splitExtension(path: string): [root: string, extension: string] {
  const name = splitPath(path)[1].replace(/^\.+/, '');
  const length = name.includes('.') ? name.length - name.lastIndexOf('.') : 0;
  return [path.slice(0, path.length - length), path.slice(path.length - length)];
}

/** POSIX lets exactly two leading slashes mean something, so Python keeps them. */
function normalize(path: string): string {
  return (/^\/\/(?!\/)/.test(path) ? '/' : '') + posix.normalize(path).replace(/(?<=.)\/$/s, '');
}

function join(parts: readonly string[]): string {
  if (parts.length === 0) throw valueError('there is nothing to join');
  return parts.reduce((path, part) => {
    if (part.startsWith('/')) return part;
    return path === '' || path.endsWith('/') ? path + part : `${path}/${part}`;
  });
}

function commonPath(paths: readonly string[]): string {
  const [first, ...others] = paths.map((path) => path.split('/').filter((part) => part !== '' && part !== '.'));
  if (!first) throw valueError('there are no paths to compare');
  const absolute = paths.filter((path) => path.startsWith('/')).length;
  if (absolute > 0 && absolute < paths.length) throw valueError('absolute and relative paths cannot be mixed');
  const parting = first.findIndex((part, index) => others.some((other) => other[index] !== part));
  return (absolute ? '/' : '') + first.slice(0, parting < 0 ? undefined : parting).join('/');
}

/** Unlike fs.realpath, it goes on past a part that does not exist. */
function realPath(path: string): string {
  const pending = path.split('/');
  let resolved = path.startsWith('/') ? '/' : process.cwd();
  let links = 0;
  for (let part = pending.shift(); part !== undefined; part = pending.shift()) {
    const next = posix.resolve(resolved, part);
    if (statusOf(next, { follow: false })?.isSymbolicLink() && links++ < MOST_LINKS) {
      const target = readlinkSync(next);
      pending.unshift(...target.split('/'));
      if (target.startsWith('/')) resolved = '/';
    } else resolved = next;
  }
  return resolved;
}

export default {
  basename: pathFilter('The last part of a path.', (path) => splitPath(path)[1]),
  dirname: pathFilter('A path without its last part.', (path) => splitPath(path)[0]),
  splitext: pathFilter('A path as its root and its extension.', (path) => tuple(splitExtension(path))),
  normpath: pathFilter('A path without ".", ".." and doubled slashes.', normalize),
  win_basename: pathFilter('The last part of a Windows path.', (path) => splitWindowsPath(path)[1]),
  win_dirname: pathFilter('A Windows path without its last part.', (path) => splitWindowsPath(path)[0]),
  win_splitdrive: pathFilter('A Windows path as its drive and the rest.', (path) => tuple(splitDrive(path))),
  expanduser: pathFilter('Expands ~ as it is on the controller.', (path) => expandUser(path, process.env)),
  expandvars: pathFilter("Expands the controller's $VARIABLES.", (path) => expandEnvironment(path, process.env)),
  fileglob: pathFilter("The controller's files that match a pattern.", (pattern) =>
    glob(pattern).filter((path) => statusOf(path)?.isFile()),
  ),

  realpath: defineFilter({
    doc: "A path made absolute, with the controller's links followed.",
    input: expectString,
    parameters: { strict: optional(isTruthy, false) },
    run(path, { strict }) {
      if (strict && !statusOf(path)) throw valueError(`there is no such file: ${path}`);
      return realPath(path);
    },
  }),

  relpath: defineFilter({
    doc: 'A path as seen from another.',
    input: expectString,
    parameters: { start: optional(expectString) },
    run(path, { start = '.' }) {
      if (path === '') throw valueError('no path specified');
      return posix.relative(start, path) || '.';
    },
  }),

  path_join: defineFilter({
    doc: 'Joins a list of parts into a path; an absolute part starts it afresh.',
    run: (parts) => (typeof parts === 'string' ? parts : join(expectItems(parts).map(expectString))),
  }),

  commonpath: defineFilter({
    doc: 'The longest path that a list of paths starts with.',
    input: expectItems,
    run: (paths) => commonPath(paths.map(expectString)),
  }),
};
