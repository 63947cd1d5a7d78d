import { expect, test } from 'vitest';
import { checksumOf } from '../../src/toolkit/files/checksum.ts';
import { checksumPaths } from '../../src/toolkit/files/tree.ts';
import { scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';
import { describeWith } from '../support/packages.ts';
import { wrapping } from './support.ts';

const NAMES = ['*gone', ' gone', '*', '-n', 'new\nline', 'back\\slash', 'both\\of\nthem', 'return\r', 'last'];

/** As FreeBSD's `sha1 -r` does, it prints one space and then the name as it is. */
const AS_BSD = 'for file; do [ -f "$file" ] && printf "%s %s\\n" "$("$real" <"$file" | cut -c-40)" "$file"; done';

describeWith({ packages: ['busybox', 'openssl'] }, 'files with odd names get their own checksums', () => {
  test.each([
    ['GNU', 'exec "$real" "$@"'],
    ['BusyBox', 'exec busybox sha1sum "$@"'],
    ['OpenSSL', 'exec openssl dgst -sha1 -r "$@"'],
    ['BSD', AS_BSD],
  ])('from the program of %s', async (_, program) => {
    const folder = scratch(Object.fromEntries(NAMES.map((name) => [name, name])));
    const found = await checksumPaths(localHost(wrapping('sha1sum', program)), folder, ['gone', ...NAMES]);
    expect(found).toEqual(new Map(NAMES.map((name) => [name, checksumOf(Buffer.from(name))])));
  });
});
