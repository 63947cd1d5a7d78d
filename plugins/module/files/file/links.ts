import {
  joinPath,
  labelNew,
  operand,
  ownership,
  parentOf,
  STALE_RC,
  scratchName,
  stateOf,
  wantsAttributes,
} from 'fettle/internal';
import { type HostFile, type Plan, type Script, sh } from 'fettle/plugin';
import type { Args } from './options.ts';
import { mend, NO_WORK, planOf, refuse, stateChange, unfollowed, type Work } from './outcome.ts';
import type { PathState } from './read.ts';

export function planSymbolicLink(found: PathState, args: Args): Plan {
  const { file, subject } = found;
  const src = args.src ?? file.link?.target;
  if (src === undefined) throw refuse(file, 'src is required for creating new symlinks');
  if (!args.force && !found.sourceExists) {
    throw refuse(file, `src file does not exist, use 'force=yes' if you really want to create the link: ${src}`, {
      src,
    });
  }
  const linking = file.link?.target === src ? NO_WORK : makeSymbolicLink(file, src, args.force);
  const isDangling = args.follow && (!found.sourceExists || !subject.status);
  const attributes = args.follow ? mendTarget(found, args) : ownLink(found, args, linking);
  return {
    ...planOf(found, unfollowed(file), { dest: file.path, src }, [linking, attributes]),
    warnings:
      isDangling && wantsAttributes(args)
        ? [`${file.path} leads nowhere, so it gets no attributes. Set follow to false to give them to the link itself.`]
        : [],
  };
}

function makeSymbolicLink(file: HostFile, src: string, force: boolean): Work {
  const before = stateOf(unfollowed(file).status);
  const path = operand(file.path);
  const link = (name: string) => sh`ln -sn -- ${src} ${name}`;
  if (before === 'link')
    return {
      scripts: [replaceWith(link, file)],
      differences: [{ name: 'src', before: file.link?.target, after: src }],
    };
  if (before !== 'absent' && !force)
    throw refuse(file, `refusing to convert from ${before} to symlink for ${file.path}`);
  if (file.path.endsWith('/')) throw refuse(file, `the path of a link cannot end in a slash: ${file.path}`);
  const differences = [stateChange(before, 'link')];
  if (before === 'directory') return { scripts: [sh`rmdir ${path}`, link(path)], differences };
  // Another host that delegates to this one may have made the same link meanwhile.
  if (before === 'absent')
    return { scripts: [sh`{ ${link(path)} || { [ -h ${path} ] && exit ${STALE_RC}; }; }`], differences };
  return { scripts: [replaceWith(link, file)], differences };
}

/** In check mode Ansible looks no further than a missing link, so its owner may be a user whom the play has yet to add. */
function mendTarget(found: PathState, args: Args): Work {
  return found.check && !found.file.status ? NO_WORK : mend(found, args);
}

/** With `follow` off, only the link's owner, group and SELinux label can be set. */
function ownLink(found: PathState, args: Args, linking: Work): Work {
  if (linking === NO_WORK) return mend(found, args);
  const owners = ownership(args);
  const { file, newOwners = [] } = found;
  const scripts = [
    ...(owners ? [sh`chown -h ${owners} ${operand(file.path)}`] : []),
    ...labelNew(file.platform, [file.path], args),
  ];
  return { scripts, differences: owners ? newOwners : [] };
}

/** Makes the link under another name and renames it, so that the path never stops existing. */
function replaceWith(link: (name: string) => Script, { path, platform }: HostFile): Script {
  const scratch = operand(joinPath(parentOf(path), scratchName()));
  // Without the flag, mv would move it into the directory that the old link leads to.
  const flag = platform.tools === 'bsd' ? '-fh' : '-fT';
  return sh`trap ${String(sh`rm -f ${scratch}`)} EXIT && ${link(scratch)} &&
if [ -d ${path} ]; then mv ${flag} ${scratch} ${operand(path)}; else mv -f ${scratch} ${operand(path)}; fi && trap - EXIT`;
}

export function planHardLink(found: PathState, args: Args): Plan {
  const { file, subject } = found;
  const { src = null } = args;
  const before = stateOf(unfollowed(file).status);
  const result = { dest: file.path, src };
  if (src === null) {
    if (before !== 'hard') throw refuse(file, 'src is required for creating new hardlinks');
    return planOf(found, file, result, [mend(found, args)]);
  }
  if (!subject.status) throw refuse(file, 'src does not exist', result);
  const isLinked = file.status?.inode === subject.status.inode && file.status.device === subject.status.device;
  if (isLinked) return planOf(found, file, result, [mend(found, args)]);
  if (before === 'directory' || (before !== 'absent' && before !== 'link' && !args.force)) {
    const what = before === 'hard' ? 'different hard link' : before;
    throw refuse(file, `Cannot link, ${what} exists at destination`, result);
  }
  const link = (name: string) => sh`ln ${operand(subject.realPath)} ${name}`;
  const script = before === 'absent' ? link(operand(file.path)) : replaceWith(link, file);
  const linking = { scripts: [script], differences: before === 'hard' ? [] : [stateChange(before, 'hard')] };
  return planOf(found, file, result, [linking, mendTarget(found, args)]);
}
