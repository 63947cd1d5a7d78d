import type { PluginFile } from './plugin-files.ts';

/** Python action plugins that only prepare their module's arguments. src/foreign/action-work.ts does that instead. */
const REPLACED = [
  'amazon.aws.s3_object',
  'ansible.posix.patch',
  'community.docker.docker_container_copy_into',
  'kubernetes.core',
] as const;

export type ReplacedAction = (typeof REPLACED)[number];

/** The entry for a collection's plugin, which may be for all of the collection. */
export const replacedAction = ({ collection, name }: PluginFile): ReplacedAction | undefined =>
  REPLACED.find((entry) => entry === collection || entry === `${collection}.${name}`);
