import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getOrAdd } from '../../helpers/memoize.ts';

/** PowerShell or C# code. Each PowerShell on a host is sent it once, and gets it as `@{ name; text }`. */
export class PowerShellSource {
  constructor(
    /** For stack traces. */
    readonly name: string,
    readonly text: string,
  ) {}
}

const files = new Map<string, PowerShellSource>();

/** `powershell/NAME.ps1` in `folder`, without its comments and indentation. The build copies it to beside the bundle. */
export function powerShellFile(name: string, folder = import.meta.dirname): PowerShellSource {
  const path = join(folder, 'powershell', `${name}.ps1`);
  const read = () => readFileSync(path, 'utf8').replace(/^ *(#.*)?/gm, '');
  return getOrAdd(files, path, () => new PowerShellSource(`fettle-${name}.ps1`, read()));
}

/** To see whether a host answers. */
export const NOTHING = new PowerShellSource('nothing', '$null = 0');
