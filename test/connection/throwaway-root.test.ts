import { expect, test } from 'vitest';
import { Machine } from '../support/machine.ts';
import { describeWith } from '../support/packages.ts';

describeWith({ root: true }, 'a throwaway root', () => {
  test("is where a program lands when it joins the mount namespace, as a container engine's exec does", async () => {
    const machine = await Machine.throwaway();
    machine.write({ '/only-in-the-copy': 'here' });
    const { stdout } = await machine.execute(['nsenter', '--mount=/proc/1/ns/mnt', 'cat', '/only-in-the-copy']);
    await machine.stop();
    expect(stdout).toBe('here');
  });
});
