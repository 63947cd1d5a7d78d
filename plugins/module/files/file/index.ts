import {
  chmodOperand,
  type Difference,
  describeStatus,
  failWith,
  makeFolders,
  markNew,
  missingFolders,
  modeAfter,
  newFolderMode,
  newModeDifference,
  operand,
  outputOf,
  ownership,
  pathDiff,
  stateOf,
  unknownAccount,
  withoutEndSlash,
} from 'fettle/internal';
import { defineModule, type HostFile, ModuleFailure, type Plan, sh } from 'fettle/plugin';
import { isApartFromLogins } from '../../shared/apart-from-logins.ts';
import { planHardLink, planSymbolicLink } from './links.ts';
import { type Args, options } from './options.ts';
import { mend, planOf, refuse, stampNew, stateChange } from './outcome.ts';
import { type PathState, readState } from './read.ts';

function planFile(found: PathState, args: Args): Plan {
  const { file } = found;
  const state = stateOf(file.status);
  if (state !== 'file' && state !== 'hard') {
    const fields = { path: file.realPath, ...describeStatus(file.status), state };
    throw new ModuleFailure(`file (${file.realPath}) is ${state}, cannot continue`, fields);
  }
  return planOf(found, file, { path: file.realPath }, [mend(found, args)]);
}

function newAttributes({ newOwners = [] }: PathState, usualMode: number, mode: number): Difference[] {
  return [...newOwners, ...newModeDifference(usualMode, mode)];
}

function planFolder(found: PathState, args: Args): Plan {
  const { file } = found;
  const path = file.realPath;
  if (file.status?.type === 'directory') return planOf(found, file, { path }, [mend(found, args)]);
  const folders = missingFolders(file, path);
  if (folders.length === 0)
    throw refuse(file, `${path} already exists as a ${stateOf(file.status ?? file.link?.status ?? null)}`);
  const attributes = newAttributes(found, newFolderMode(file), newFolderMode(file, args.mode));
  const scripts = makeFolders(file, folders, args);
  const planWith = (differences: Difference[]) =>
    planOf(found, file, { path }, [
      { scripts, differences: [stateChange('absent', 'directory'), ...differences] },
      stampNew(found, folders),
    ]);
  return { ...planWith(attributes), dryRun: { diff: planWith([]).diff } };
}

function planTouch(found: PathState, args: Args): Plan {
  const { file } = found;
  const result = { dest: file.path };
  if (file.status) {
    const work = mend(found, args);
    return planOf(found, file, result, [
      { ...work, differences: [stateChange(stateOf(file.status), 'touch'), ...work.differences] },
    ]);
  }
  const path = operand(file.realPath);
  const mode = modeAfter(file, args);
  const owners = ownership(args);
  const scripts = [
    // Appending cannot empty a file that appeared meanwhile.
    sh`umask ${chmodOperand(~mode & 0o777).slice(1)} && true >>${path}`,
    ...(owners ? [sh`chown -h ${owners} ${path}`] : []),
    ...(args.mode === undefined ? [] : [sh`chmod ${chmodOperand(mode)} ${path}`]),
  ];
  const differences = [stateChange('absent', 'touch'), ...newAttributes(found, modeAfter(file, {}), mode)];
  const marks = { scripts: markNew(file.platform, [path], args), differences: [] };
  const plan = planOf(found, file, result, [{ scripts, differences }, stampNew(found, [path]), marks]);
  return { ...plan, dryRun: { diff: undefined } };
}

function planAbsent(found: PathState): Plan {
  const { file, contents } = found;
  const { path, status } = file;
  const absent = { path, state: 'absent' };
  if (!status) return { steps: [], result: absent };
  return {
    steps: [removal(file)],
    result: absent,
    dryRun: { result: { ...absent, ...describeStatus(status) } },
    diff: pathDiff(path, [
      stateChange(stateOf(status), 'absent'),
      { name: 'path_content', before: contents, after: undefined },
    ]),
  };
}

function removal({ path, status }: HostFile) {
  const bare = operand(withoutEndSlash(path));
  if (status?.type !== 'directory') return sh`rm -f ${bare}`;
  if (/^\/+$/.test(path)) throw new ModuleFailure('refusing to remove the root directory', { path });
  // With a slash at its end, a link's name means the directory that it leads to.
  const message = `${path} is a link to a directory: name the link without the slash, or the directory itself`;
  return sh`[ ! -h ${bare} ] || ${failWith(message)}; exec rm -rf ${bare}`;
}

const PLANNERS = {
  absent: planAbsent,
  directory: planFolder,
  file: planFile,
  hard: planHardLink,
  link: planSymbolicLink,
  touch: planTouch,
};

export default defineModule({
  doc: 'Creates and removes directories and links, and sets the attributes of files.',
  options,
  readsAhead: true,
  isApartFromLogins,
  read: readState,
  decide(found, args) {
    if (args.recurse && found.state !== 'directory')
      throw refuse(found.file, "recurse option requires state to be 'directory'");
    return {
      ...PLANNERS[found.state](found, args),
      // As in Ansible, a failure describes the path too.
      explain: (failure) =>
        unknownAccount(failure, args) ??
        refuse(found.file, failure.message, { rc: failure.reply.rc, ...outputOf(failure.reply) }),
    };
  },
});
