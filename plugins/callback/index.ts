import { type CallbackPlugin, type Catalog, sharingFile } from 'fettle/internal';

export default {
  amqp: () => import('./amqp.ts'),
  default: () => import('./default.ts'),
  junit: () => import('./junit.ts'),
  minimal: () => import('./minimal.ts'),
  oneline: () => import('./oneline.ts'),
  plan: () => import('./plan.ts'),
  report: () => import('./report/report.ts'),
  tree: () => import('./tree.ts'),
  'ansible.posix.json': () => import('./json.ts'),
  'ansible.posix.profile_roles': () => import('./profile-roles.ts'),
  'ansible.posix.profile_tasks': () => import('./profile-tasks.ts'),
  'ansible.posix.timer': () => import('./timer.ts'),
  'community.general.mail': () => import('./mail.ts'),
  'community.general.slack': () => import('./slack.ts'),
  ...sharingFile(
    ['ansible.posix.debug', 'ansible.posix.skippy', 'community.general.null', 'community.general.yaml'],
    () => import('./variants.ts'),
  ),
} satisfies Catalog<CallbackPlugin>;
