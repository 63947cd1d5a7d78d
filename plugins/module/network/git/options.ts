import { type ArgsOf, defineOptions } from 'fettle/plugin';
import { emptyList, off, on } from '../../shared/specs.ts';

export const options = defineOptions(
  {
    repo: { type: 'str', required: true, aliases: ['name'], doc: "The repository's URL, or its path on the host." },
    dest: { type: 'path', doc: 'Where the checkout is. Needed unless clone is false.' },
    version: {
      type: 'str',
      default: 'HEAD',
      doc: "A branch, a tag or a commit. HEAD is the branch that dest is on, or the remote's default.",
    },
    remote: { type: 'str', default: 'origin', doc: "The remote's name in the checkout." },
    clone: on('Clone when there is no checkout yet. Otherwise only report the commit.'),
    update: on('Bring an existing checkout to version.'),
    force: off('Discard changes to tracked files, and follow tags that have moved.'),
    depth: { type: 'int', doc: 'Fetch only this many commits of history.' },
    single_branch: off('Clone only the history of version.'),
    refspec: { type: 'str', doc: 'A further refspec to fetch, for a commit that no branch or tag reaches.' },
    reference: { type: 'str', doc: 'A repository on the host to borrow objects from.' },
    bare: off('Make a repository without a working tree.'),
    separate_git_dir: { type: 'path', doc: "Keep the repository's own data here, and not in dest/.git." },
    recursive: on('Check out submodules too.'),
    track_submodules: off("Move submodules to their branch's newest commit, and not the recorded one."),
    verify_commit: off("Require a signature on version that the host's GnuPG accepts."),
    gpg_allowlist: {
      ...emptyList('The fingerprints that verify_commit accepts. Any, if empty.'),
      aliases: ['gpg_whitelist'],
    },
    archive: { type: 'path', doc: 'Also write the tree to this .zip, .tar, .tar.gz or .tgz file.' },
    archive_prefix: { type: 'str', doc: 'Put before each path in the archive.' },
    key_file: { type: 'path', doc: 'The SSH key on the host to use, and no other.' },
    ssh_opts: { type: 'str', doc: 'Further options for ssh.' },
    accept_hostkey: off('Accept any SSH host key, even one that has changed.'),
    accept_newhostkey: off('Accept the SSH host key of a server that is not known yet.'),
    executable: { type: 'path', doc: 'The git program.' },
    umask: { type: 'raw', doc: 'The umask for all that git writes, in octal.' },
  },
  {
    mutuallyExclusive: [
      ['separate_git_dir', 'bare'],
      ['accept_hostkey', 'accept_newhostkey'],
    ],
    requiredBy: { archive_prefix: ['archive'] },
  },
);

export type Args = ArgsOf<typeof options>;
