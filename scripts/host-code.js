// Source files find their code for hosts in the folders `shell`, `powershell` and `python` beside them. The bundle
// stands for all source files, so those folders are merged beside it.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

export function copyHostCode() {
  for (const root of ['src', 'plugins']) {
    for (const path of readdirSync(root, { recursive: true })) {
      const [name] = /(?<=^|\/)(shell\/[^/]+\.sh|powershell\/[^/]+\.ps1|python\/.+\.py)$/.exec(path) ?? [];
      if (name) cpSync(join(root, path), join('dist', name), { force: false, errorOnExist: true });
    }
  }
}
