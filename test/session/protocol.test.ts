import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { StepFailed } from '../../src/session/host.ts';
import { printInput, ShellFunction, sh, TASK_ENVIRONMENT } from '../../src/session/script.ts';
import { scratch } from '../support/cli.ts';
import { localHost } from '../support/host.ts';
import { describeWith } from '../support/packages.ts';
import { PATIENCE_MS } from '../support/patience.ts';
import { isRunning, pidIn } from '../support/processes.ts';
import { HAS_OTHER_TOOLS, HOST_SHELL, IS_OTHER_SHELL, SHELLS } from '../support/shells.ts';

const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const large = Buffer.concat(Array(1200).fill(everyByte));
const shell = (code) => ({ argv: ['sh', '-c', code] });
const readable = ({ rc, stdout, stderr }) => [rc, stdout.toString(), stderr.toString()];

function asSh(program) {
  const link = join(scratch(), 'sh');
  symlinkSync(program, link);
  return link;
}

describeWith({ packages: ['busybox', 'mksh'] }, 'the session protocol', () => {
  describe.each(IS_OTHER_SHELL ? [HOST_SHELL] : SHELLS)('on %s', (program) => {
    const open = (options = {}) => localHost({ shell: asSh(program), ...options });

    test('keeps output, errors and the exit code of a script apart', async () => {
      const host = open();
      expect(readable(await host.probe(sh`echo out; echo err >&2; exit 3`))).toEqual([3, 'out\n', 'err']);
      expect((await host.probe(sh`if then`)).rc).not.toBe(0);
      await host.probe(sh`cd /usr; leak=1`);
      expect(await host.query(sh`echo "$leak$PWD"`)).toBe(`${process.cwd()}\n`);
    });

    test('carries any bytes, inline and as an upload', async () => {
      const host = open();
      for (const bytes of [Buffer.alloc(0), Buffer.from('-n'), everyByte, large]) {
        expect((await host.probe(sh`cat`.withInput(bytes))).stdoutBytes.equals(bytes)).toBe(true);
      }
      expect((await host.run({ argv: ['cat'], stdin: everyByte })).stdoutBytes).toEqual(everyByte);
      expect((await host.run({ ...shell('cat >&2'), stdin: everyByte })).stderrBytes).toEqual(everyByte);
    });

    test('carries NULs wherever they stand, and the characters that stand for them', async () => {
      const host = open();
      const pieces = fc.array(fc.constantFrom('\0', '|', '\\', '0', '%', '*', ' ', '\n', '-', 'c'), { maxLength: 8 });
      const survives = async (characters) => {
        const bytes = Buffer.from(characters.join(''));
        expect((await host.probe(sh`cat`.withInput(bytes))).stdoutBytes).toEqual(bytes);
        expect((await host.probe(sh`${printInput}`.withInput(bytes))).stdoutBytes).toEqual(bytes);
      };
      await fc.assert(fc.asyncProperty(pieces, survives), { seed: 1, numRuns: 40 });
      await survives(Array(32 * 1024).fill('\0'));
    });

    test('reads octal numbers as POSIX does, and prints text too long for an argument', async () => {
      const host = open();
      expect(await host.query(sh`echo $((0755)); printf '%s\n' '' 'a\n' -n; printf %s c d`)).toBe(
        '493\n\na\\n\n-n\ncd',
      );
      const { stdout, stderr } = await host.probe(
        sh`text=$(printf %200000s x); printf %s "$text"; printf %s "$text" >&2`,
      );
      expect([stdout.length, stderr.length]).toEqual([200_000, 200_000]);
    });

    test('does not run an upload that the script left unread', async () => {
      const cwd = scratch();
      const host = open({ cwd });
      expect((await host.probe(sh`exit 4`.withInput(Buffer.from('\ntouch ran\n'.repeat(50_000))))).rc).toBe(4);
      expect(await host.query(sh`ls`)).toBe('');
    });

    test('never shows a script the end of an input that was cut short', async () => {
      const cwd = scratch();
      const input = { size: large.length + 1, open: () => Readable.from([large]) };
      const script = sh`trap 'rm -f part' EXIT; cat >part; cp part whole`.withInput(input);
      await expect(open({ cwd }).probe(script)).rejects.toMatchObject({ code: 'source-changed' });
      await vi.waitFor(() => expect(readdirSync(cwd)).toEqual([]), PATIENCE_MS);
    });

    test('tells death by a signal from a high exit code', async () => {
      const host = open();
      expect(readable(await host.run(shell('echo a; echo b >&2; exit 137')))).toEqual([137, 'a\n', 'b\n']);
      expect(readable(await host.run(shell('kill -9 $$')))).toEqual([-9, '', '']);
    });

    test.skipIf(HAS_OTHER_TOOLS)('gives a command a process group of its own, with setsid', async () => {
      expect((await open().run({ argv: ['bash', '-c', 'kill 0'] })).rc).toBe(-15);
    });

    test('runs a script with no #! line, and reports one whose interpreter is missing', async () => {
      const cwd = scratch({ plain: 'echo ran', crlf: '#!/bin/sh\r\n' });
      const host = open({ cwd });
      await host.query(sh`chmod +x plain`);
      expect(readable(await host.run({ argv: ['./plain'] }))).toEqual([0, 'ran\n', '']);
      // Only setsid's message tells this from the exit code of a program that ran.
      const { rc, unstarted } = await host.run({ argv: ['./crlf'] });
      expect([rc > 0, unstarted]).toEqual([true, HAS_OTHER_TOOLS ? undefined : 'missing']);
    });

    test.skipIf(HAS_OTHER_TOOLS)('gives a command three descriptors and no ignored signals', async () => {
      const { stdout } = await open().run(
        shell('cd /proc/$$; for n in 0 1 2 3 4 5 6 7 8 9; do [ -e fd/$n ] && echo $n; done; exec grep SigIgn status'),
      );
      expect(stdout.toString()).toBe('0\n1\n2\nSigIgn:\t0000000000000000\n');
    });

    test.each([
      ['command', (host) => host.run(shell('sleep 60 & echo $! >pid; wait'))],
      ['script', (host) => host.probe(sh`sh -c 'echo $$ >pid; exec sleep 60'`)],
    ])('kills the process group of an aborted %s', async (_, start) => {
      const cwd = scratch();
      const abort = new AbortController();
      const host = open({ cwd, signal: abort.signal });
      // Until the greeting has been read, the shell's id is not known.
      await host.platform();
      const running = start(host);
      const pid = await pidIn(join(cwd, 'pid'));
      abort.abort(new Error('enough'));
      await expect(running).rejects.toThrow('enough');
      await vi.waitFor(() => expect(isRunning(pid)).toBe(false), PATIENCE_MS);
    });
  });
});

describe('a host', () => {
  test.each(['/bin/bash', '/bin/dash'])('stops a command on %s where there is no setsid', async (program) => {
    const cwd = scratch();
    for (const tool of ['sh', 'cat', 'sleep', 'env', 'stat']) symlinkSync(`/bin/${tool}`, join(cwd, tool));
    const abort = new AbortController();
    const host = localHost({ shell: program, cwd, env: { PATH: cwd }, signal: abort.signal });
    expect(readable(await host.run(shell('echo a; exit 130')))).toEqual([130, 'a\n', '']);
    const running = host.run(shell('sleep 60 & echo $! >pid; wait'));
    const pid = await pidIn(join(cwd, 'pid'));
    abort.abort(new Error('enough'));
    await expect(running).rejects.toThrow('enough');
    await vi.waitFor(() => expect(isRunning(pid)).toBe(false), PATIENCE_MS);
  });

  test('carries on after a long pause in which its shell died unnoticed', async () => {
    const host = localHost();
    const pid = Number(await host.query(sh`echo $$`));
    const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
    onTestFinished(() => later.mockRestore());
    process.kill(pid, 'SIGKILL');
    expect(readable(await host.run(shell('echo back')))).toEqual([0, 'back\n', '']);
  });

  test.skipIf(IS_OTHER_SHELL)('lets a command outlast an exported TMOUT', async () => {
    const host = localHost({ shell: '/bin/bash', env: { TMOUT: '0.05' } });
    expect(readable(await host.run(shell('sleep 0.3; echo $TMOUT')))).toEqual([0, '0.05\n', '']);
  });

  test.skipIf(HAS_OTHER_TOOLS).each([
    ['one that is not installed', { LANG: 'C.UTF-8', LC_TIME: 'xx_XX.UTF-8' }, 'C.utf8//C.utf8'],
    ['none', { LANG: '' }, '/C.UTF-8/'],
    ['one that works', { LANG: 'C.utf8' }, 'C.utf8//'],
  ])("gives commands the locale that Ansible's would have, for %s", async (_, given, expected) => {
    const host = localHost({ env: { LC_ALL: '', LC_CTYPE: '', ...given } });
    expect(readable(await host.run(shell('printf %s "$LANG/$LC_CTYPE/$LC_ALL"')))).toEqual([0, expected, '']);
  });

  test('knows its platform', async () => {
    const cwd = scratch();
    const platform = await localHost({ cwd, env: { A: 'x\nB=y' }, environment: { C: 'z' } }).platform();
    expect(platform).toMatchObject({
      uid: process.getuid(),
      cwd,
      ...(!HAS_OTHER_TOOLS && { kernel: 'Linux', tools: 'gnu' }),
    });
    expect(['A', 'B', 'C'].map((name) => platform.env.get(name))).toEqual(['x\nB=y', undefined, 'z']);
  });

  test("takes a stat that answers as FreeBSD's does for a BSD's tools, though /proc is there", async () => {
    const bin = scratch({ stat: "#!/bin/sh\necho 'usage: stat [-FLnq] [-f format | -l | -r | -s | -x]' >&2; exit 1" });
    const platform = await localHost({ env: { PATH: `${bin}:/usr/bin:/bin` } }).platform();
    expect(platform).toMatchObject({ kernel: 'Linux', tools: 'bsd' });
  });

  test('starts, defines functions and answers requests made together in one round trip', async () => {
    const host = localHost();
    const twice = new ShellFunction('fettle_twice', () => sh`echo "$1$1"`);
    const answers = await Promise.all([host.query(sh`${twice} a`), host.query(sh`${twice} b`), host.platform()]);
    expect([answers[0], answers[1], host.roundTrips]).toEqual(['aa\n', 'bb\n', 1]);
  });

  test('applies scripts in one round trip and stops at the first failure', async () => {
    const cwd = scratch();
    const host = localHost({ cwd });
    const steps = [sh`cat >a`.withInput(Buffer.from('x')), sh`echo no >&2; exit 2`, sh`touch b`, sh`touch c`];
    await expect(host.apply(steps)).rejects.toMatchObject({ step: steps[1], message: 'no' });
    expect([readdirSync(cwd), host.roundTrips]).toEqual([['a'], 1]);
    await expect(host.apply([sh`false`, sh`cat >d`.withInput(large), shell('touch e')])).rejects.toThrow(StepFailed);
    expect(await host.apply([sh`cat >f`.withInput(large), shell('touch g'), sh`touch h`])).toHaveLength(3);
    expect(readdirSync(cwd)).toEqual(['a', 'f', 'g', 'h']);
  });

  test('passes any text as one argument and as a variable', async () => {
    const host = localHost();
    const word = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.string({ unit: fc.constantFrom(...'\'"\\$`\n {}\x1e;!*') }),
    );
    const property = fc.asyncProperty(word, async (given) => {
      fc.pre(!given.includes('\0'));
      expect(await host.query(sh`printf %s ${given}`)).toBe(given);
      const reply = await host.run({ argv: ['sh', '-c', 'printf %s "$0$V"', given], env: { V: given } });
      expect(reply.stdout.toString()).toBe(given + given);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('refuses a NUL byte rather than dropping it', async () => {
    await expect(localHost().probe(sh`echo ${'a\0b'}`)).rejects.toMatchObject({ code: 'nul-byte' });
  });

  test("lets scripts find their tools whatever the task's PATH", async () => {
    const host = localHost({ environment: { PATH: '/nowhere', LC_ALL: 'POSIX' } });
    const script = sh`printenv LC_ALL; ${TASK_ENVIRONMENT}; echo $PATH $LC_ALL`;
    expect(await host.query(script)).toBe('C\n/nowhere POSIX\n');
  });

  test.each([
    ['missing', { argv: ['no-such-program'] }],
    ['denied', { argv: ['/etc/passwd'] }],
    ['cwd', { argv: ['true'], cwd: '/no/such/folder' }],
  ])('says why a command did not start: %s', async (unstarted, command) => {
    expect(await localHost().run(command)).toMatchObject({ unstarted });
  });

  test('leaves a daemon running, and keeps its output out of later replies', async () => {
    const cwd = scratch();
    const host = localHost({ cwd });
    const daemon = `trap '' PIPE; until [ -e go ]; do sleep 0.05; done; echo late; echo late >&2; touch spoke`;
    expect(readable(await host.run(shell(`(${daemon}) & echo early`)))).toEqual([0, 'early\n', '']);
    const later = await host.run(shell('touch go; until [ -e spoke ]; do sleep 0.05; done'));
    expect(readable(later)).toEqual([0, '', '']);
  });

  test('passes on live output before the command ends', async () => {
    const cwd = scratch();
    const seen = [];
    const running = localHost({ cwd, onOutput: (...piece) => seen.push(piece) }).run({
      ...shell('printf a; until [ -e go ]; do sleep 0.02; done'),
      live: true,
    });
    await vi.waitFor(() => expect(seen).toEqual([['stdout', 'a']]), PATIENCE_MS);
    await localHost({ cwd }).apply([sh`touch go`]);
    expect((await running).rc).toBe(0);
  });

  test('streams output, and stops the script when the reader does', async () => {
    const cwd = scratch();
    const host = localHost({ cwd });
    expect(await text(host.stream(sh`head -c 5000000 /dev/zero`))).toHaveLength(5_000_000);
    await expect(text(host.stream(sh`echo a; exit 1`))).rejects.toThrow(StepFailed);
    for await (const _ of host.stream(sh`sh -c 'echo $$ >pid; exec yes'`)) break;
    await vi.waitFor(() => expect(isRunning(Number(readFileSync(join(cwd, 'pid'), 'utf8')))).toBe(false), PATIENCE_MS);
  });

  test('talks to a long-lived program beside other requests', async () => {
    const cwd = scratch();
    const host = localHost({ cwd });
    const program = await host.spawn(sh`read -r line; echo "got $line"; touch done; echo bye >&2`);
    expect(await host.query(sh`echo meanwhile`)).toBe('meanwhile\n');
    program.stdin.write('this\n');
    expect([await text(program.stdout), await program.ended]).toEqual(['got this\n', 'bye\n']);
    expect(existsSync(join(cwd, 'done'))).toBe(true);
  });

  test('reports a shell that dies as unreachable, and starts another', async () => {
    const host = localHost();
    await expect(host.probe(sh`kill -9 $$`)).rejects.toMatchObject({ code: 'session-lost' });
    expect(await host.query(sh`echo again`)).toBe('again\n');
  });
});
