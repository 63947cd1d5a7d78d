import { copyFileSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compileRegex } from '../values/regex/index.ts';
import { galaxyError } from './shared/workshop.ts';

/** Files by path, with their text. A path that ends in a slash is a folder. */
export type Skeleton = Readonly<Record<string, string>>;

export const roleSkeleton = (name: string): Skeleton => ({
  'README.md': `# ${name}\n\nWhat the role does, and the variables that it takes.\n`,
  'defaults/main.yml': '---\n# Variables that users of the role may override.\n',
  'files/': '',
  'handlers/main.yml': '---\n# Tasks that run when they are notified.\n',
  'meta/main.yml': `---
galaxy_info:
  author: your name
  description: what the role does
  license: MIT
  min_ansible_version: "2.1"
  galaxy_tags: []
dependencies: []
`,
  'tasks/main.yml': `---\n# The tasks of ${name}.\n`,
  'templates/': '',
  'tests/inventory': 'localhost\n',
  'tests/test.yml': `---\n- hosts: localhost\n  roles:\n    - ${name}\n`,
  'vars/main.yml': '---\n# Variables for the role itself.\n',
});

export const collectionSkeleton = (namespace: string, name: string): Skeleton => ({
  'README.md': `# ${namespace}.${name}\n\nWhat the collection holds.\n`,
  'docs/': '',
  'galaxy.yml': `namespace: ${namespace}
name: ${name}
version: 1.0.0
readme: README.md
authors:
  - your name
description: what the collection holds
license:
  - MIT
tags: []
dependencies: {}
build_ignore: []
`,
  'meta/runtime.yml': '---\nrequires_ansible: ">=2.15.0"\n',
  'plugins/README.md': '# Plugins\n\nEach kind has a folder here: modules/, filter/, lookup/ and so on.\n',
  'roles/': '',
});

export function checkVacant(target: string, force: boolean | undefined): void {
  if (existsSync(target) && !force) {
    throw galaxyError('file-exists', `${target} exists`, "--force overwrites the skeleton's files there");
  }
}

export function writeSkeleton(skeleton: Skeleton, target: string): void {
  for (const [path, text] of Object.entries(skeleton)) {
    mkdirSync(join(target, path.endsWith('/') ? path : dirname(path)), { recursive: true });
    if (!path.endsWith('/')) writeFileSync(join(target, path), text);
  }
}

export interface OwnSkeleton {
  readonly folder: string;
  /** Regular expressions for the paths to leave out. */
  readonly ignored: readonly string[];
  render(path: string): Promise<string>;
}

/** Copies a user's skeleton. Its .j2 files are rendered, apart from those in a templates folder. */
export async function copySkeleton(skeleton: OwnSkeleton, target: string, within = ''): Promise<void> {
  mkdirSync(join(target, within), { recursive: true });
  for (const path of readdirSync(join(skeleton.folder, within)).map((name) => join(within, name))) {
    if (skeleton.ignored.some((pattern) => compileRegex(pattern).match(path))) continue;
    const from = join(skeleton.folder, path);
    if (statSync(from).isDirectory()) {
      await copySkeleton(skeleton, target, path);
    } else if (path.endsWith('.j2') && !/^(roles\/[^/]+\/|playbooks\/)?templates\//.test(path)) {
      writeFileSync(join(target, path.slice(0, -'.j2'.length)), await skeleton.render(from));
    } else {
      copyFileSync(from, join(target, path));
    }
  }
}
