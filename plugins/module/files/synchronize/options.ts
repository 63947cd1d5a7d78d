import { type ArgsOf, defineOptions } from 'fettle/plugin';
import { emptyList, off, on, oneOf } from '../../shared/specs.ts';

const likeArchive = (doc: string) => ({ type: 'bool', doc: `${doc} By default as \`archive\`.` }) as const;

export const options = defineOptions({
  src: { type: 'str', required: true, doc: 'What to send. With a slash at its end, what a directory holds.' },
  dest: { type: 'str', required: true, doc: 'Where it goes.' },
  mode: oneOf(
    ['pull', 'push'],
    'push',
    '`push` sends from the controller, or from the delegate, to the host; `pull` is the other way.',
  ),
  archive: on('Recurse, and keep links, modes, times, owners and devices.'),
  recursive: likeArchive('Enter directories.'),
  links: likeArchive('Copy links as links.'),
  perms: likeArchive('Keep modes.'),
  times: likeArchive('Keep times.'),
  owner: likeArchive('Keep owners.'),
  group: likeArchive('Keep groups.'),
  dirs: off('Copy directories without entering them.'),
  copy_links: off('Copy what links lead to.'),
  checksum: off('Compare by checksum, not by size and time.'),
  delete: off('Afterwards, remove from `dest` what is not in `src`.'),
  existing_only: off('Create no new files.'),
  partial: off('Keep a file whose transfer was cut short, to resume it.'),
  compress: on('Compress on the way.'),
  delay_updates: on('Put all files in place together at the end.'),
  link_dest: { type: 'list', elements: 'str', doc: 'Directories whose identical files are linked instead of copied.' },
  rsync_opts: emptyList('More arguments for rsync, each split into words as by a shell.'),
  rsync_path: { type: 'str', doc: 'The command that starts rsync on the host.' },
  rsync_timeout: { type: 'int', default: 0, doc: 'Seconds of silence after which rsync gives up.' },
  dest_port: { type: 'int', doc: 'The SSH port, in place of that of the host.' },
  private_key: { type: 'str', doc: 'The SSH key, in place of that of the host.' },
  set_remote_user: on('Log in as the remote user of the host.'),
  use_ssh_args: off('Pass the SSH arguments of the host on from a delegate too. From the controller they always are.'),
  verify_host: off('Check the host key from a delegate too. From the controller it is checked as for any task.'),
  ssh_connection_multiplexing: off('Let ssh share a connection, if it is set up to.'),
});

export type Args = ArgsOf<typeof options>;
