import { join } from 'node:path';
import { runProgram } from '../../machine/programs.ts';
import { galaxyError, hideCredentials, type Workshop } from './workshop.ts';

/** git sets these for its hooks. They would turn a checkout in the clone on the user's own repository. */
const NO_REPOSITORY = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

/** Clones a repository into a new folder, at a branch, tag or commit. */
export async function clone(url: string, version: string | undefined, workshop: Workshop): Promise<string> {
  hideCredentials(url, workshop);
  if (version?.startsWith('-')) throw galaxyError('bad-version', `"${version}" is not a branch, tag or commit`);
  const folder = workshop.scratch();
  const insecure = workshop.settings.galaxyIgnoreCerts ? ['-c', 'http.sslVerify=false'] : [];
  await git([...insecure, 'clone', '--quiet', '--', url, folder], workshop);
  if (version) await git(['-C', folder, 'checkout', '--quiet', version, '--'], workshop);
  return folder;
}

/** An archive of the commit that a clone is at. It leaves out what the repository marks export-ignore. */
export async function archiveOf(folder: string, workshop: Workshop): Promise<string> {
  const archive = join(workshop.scratch(), 'source.tar');
  await git(['-C', folder, 'archive', '--output', archive, 'HEAD'], workshop);
  return archive;
}

async function git(args: string[], { settings, signal }: Workshop): Promise<void> {
  const { env, cwd } = settings.config;
  await runProgram(['git', ...args], { config: { env: { ...env, ...NO_REPOSITORY }, cwd }, signal });
}
