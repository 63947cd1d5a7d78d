import { expect, test } from 'vitest';
import { describeWith } from '../support/packages.ts';
import { throwawayMachine } from './support.ts';

const PASSWORD = "s3cret $x 'y'";
const SHARE = { src: '//127.0.0.1/share', path: '/m/share', fstype: 'cifs', state: 'ephemeral' };

/** Notes the arguments of every process while it runs, and then what it was given itself. */
const HELPER = `cat >/sbin/mount.cifs <<'END'
#!/bin/sh
cat /proc/[0-9]*/cmdline >/tmp/arguments
printf '%s|%s' "$PASSWD" "$4" >/tmp/given
END
chmod +x /sbin/mount.cifs`;

describeWith({ root: true }, "a share's password", () => {
  test.each([
    ['among other options', `username=ann,password=${PASSWORD},ro`, 'ro,username=ann'],
    ['alone, by its short name', `pass=${PASSWORD}`, 'rw'],
  ])('is in no argument list when it is given %s', async (_, opts, passedOn) => {
    const { run, shell } = await throwawayMachine();
    await shell(HELPER);
    await run('mount', { ...SHARE, opts });
    expect(await shell('cat /tmp/given')).toBe(`${PASSWORD}|${passedOn}`);
    const seen = await shell('cat /tmp/arguments');
    expect(seen).toContain(SHARE.src);
    expect(seen).not.toContain('s3cret');
  });

  test('stays among the options when it holds an escaped comma', async () => {
    const { run, shell } = await throwawayMachine();
    await shell(HELPER);
    await run('mount', { ...SHARE, opts: 'password=a,,b' });
    expect(await shell('cat /tmp/given')).toMatch(/^\|rw,password=a,+b$/);
  });

  test('is given to mount itself on a host without the helper', async () => {
    const { run, shell } = await throwawayMachine();
    await shell(`rm -f /sbin/mount.cifs; printf '#!/bin/sh\\nprintf %%s "$4" >/tmp/given' >/bin/mount`);
    await run('mount', { ...SHARE, opts: `password=${PASSWORD},ro` });
    expect(await shell('cat /tmp/given')).toBe(`ro,password=${PASSWORD}`);
  });
});
