import { bytesToText, ModuleFailure, type ReadOnlyHost, type Script, sh } from 'fettle/plugin';

/** The content of each regular file among `patterns`, which may hold wildcards. Two programs, however many files. */
export async function readAll(host: ReadOnlyHost, patterns: Script, attempts = 3): Promise<Map<string, Buffer>> {
  const { rc, stdoutBytes, stderr } = await host.probe(sh`set --
    for file in ${patterns}; do [ ! -f "$file" ] || set -- "$@" "$file"; done
    [ $# -gt 0 ] || exit 0
    stat -L --printf '%s %n\0' -- "$@" && printf '\0' && exec cat -- "$@"`);
  if (rc !== 0) throw new ModuleFailure(stderr.trim());
  const files = new Map<string, Buffer>();
  const listEnd = stdoutBytes.indexOf('\0\0');
  let offset = listEnd + 2;
  for (const [, size, path = ''] of bytesToText(stdoutBytes.subarray(0, listEnd + 1)).matchAll(/(\d+) ([^\0]*)\0/g)) {
    files.set(path, stdoutBytes.subarray(offset, offset + Number(size)));
    offset += Number(size);
  }
  if (files.size === 0 || offset === stdoutBytes.length) return files;
  // A file changed between the two programs.
  if (attempts > 1) return readAll(host, patterns, attempts - 1);
  throw new ModuleFailure(`${patterns} kept changing while it was read`);
}
