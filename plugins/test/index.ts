import { type Catalog, sharingFile, type TestPlugin } from 'fettle/plugin';
import jinja from './jinja/index.ts';

const file = (names: string, load: () => Promise<{ default: Record<string, TestPlugin> }>) =>
  sharingFile(names.split(' '), load);

export default {
  ...jinja,
  ...file(
    'abs is_abs directory is_dir file is_file link is_link mount is_mount same_file is_same_file exists link_exists vaulted_file',
    () => import('./builtin/files.ts'),
  ),
  ...file(
    'failed failure succeeded success successful skipped skip changed change unreachable reachable timedout started finished',
    () => import('./builtin/results.ts'),
  ),
  ...file(
    'match search regex truthy falsy any all contains subset issubset superset issuperset nan isnan uri url urn',
    () => import('./builtin/values.ts'),
  ),
  ...file('version version_compare', () => import('./builtin/version.ts')),
} satisfies Catalog<TestPlugin>;
