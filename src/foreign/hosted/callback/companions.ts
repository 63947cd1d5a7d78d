// In Ansible an action runs in a fork of the process that has the callbacks. Those of one Python package rely on that:
// ARA's actions use the client that its callback has made.

import { basename, dirname } from 'node:path';
import { getOrAdd } from '../../../helpers/memoize.ts';
import { type PluginFile, pythonSourceMatches } from '../../../loader/plugin-files.ts';
import { escapeRegExp } from '../../../text/strings.ts';
import type { ForeignProject } from '../../project.ts';
import type { Feed } from './feed.ts';

const feeds = new WeakMap<ForeignProject, Map<string, Feed>>();

const pluginsFolderOf = ({ path }: PluginFile) => dirname(dirname(path));

export function noteCallback(project: ForeignProject, file: PluginFile, feed: Feed): void {
  const folder = pluginsFolderOf(file);
  // It lies in PACKAGE/plugins/callback, and imports from PACKAGE.
  const ownImport = new RegExp(`^(from|import) ${escapeRegExp(basename(dirname(folder)))}\\b`, 'm');
  if (pythonSourceMatches(file, ownImport)) getOrAdd(feeds, project, () => new Map()).set(folder, feed);
}

export const callbackBeside = (project: ForeignProject, action: PluginFile): Feed | undefined =>
  feeds.get(project)?.get(pluginsFolderOf(action));
