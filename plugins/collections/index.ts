import { type Builtins, sharingFile } from 'fettle/internal';

export default {
  traits: {
    'ansible.windows.setup': { gathersEnvironment: true },
    'ansible.windows.win_command': { freeForm: 'command-line' },
    'ansible.windows.win_shell': { freeForm: 'command-line' },
  },
  actionWork: sharingFile(
    ['amazon.aws.s3_object', 'ansible.posix.patch', 'community.docker.docker_container_copy_into', 'kubernetes.core'],
    () => import('./action-work.ts'),
  ),
} satisfies Builtins['collections'];
