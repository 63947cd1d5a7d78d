import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { printCompletionScript } from '../../src/cli/completion.ts';
import { execute, REPOSITORY, scratch } from '../support/cli.ts';
import { describeWith } from '../support/packages.ts';
import { IS_OTHER_SHELL, SHELLS } from '../support/shells.ts';
import { isShipped, shellScripts, shellTemplates } from './sources.ts';

const scripts = shellScripts();
const templates = shellTemplates();
const shipped = [...templates, ...scripts.filter(({ path }) => isShipped(path))];
const placeOf = ({ path, line }, offset = 0) => `${path}:${line + offset}`;

/** A template is part of a script: others set and read its variables, and it may be a list, an option or a redirection. */
const WRONG_FOR_A_PART = ['SC2034', 'SC2154', 'SC2043', 'SC2064', 'SC2066', 'SC2215', 'SC2188'];

async function shellcheck(pieces, flags) {
  const files = Object.fromEntries(pieces.map(({ code }, i) => [i, code]));
  const cwd = scratch({ ...files, '.shellcheckrc': readFileSync(join(REPOSITORY, '.shellcheckrc')) });
  const { stdout } = await execute(['shellcheck', '--format=json', ...flags, ...Object.keys(files)], { cwd });
  return JSON.parse(stdout)
    .filter(({ file, code }) => !pieces[file].excused?.includes(`SC${code}`))
    .map(({ file, line, code, message }) => `${placeOf(pieces[file], line - 1)}: SC${code} ${message}`);
}

describeWith({ packages: ['shellcheck', 'busybox', 'mksh'] }, 'shell code', () => {
  test('is found', () => {
    expect(templates.length).toBeGreaterThan(400);
    expect(scripts.map(({ path }) => path)).toContain('.ci/run');
  });

  test.skipIf(IS_OTHER_SHELL)('in templates passes ShellCheck as POSIX sh', async () => {
    expect(await shellcheck(templates, ['--shell=sh', `--exclude=${WRONG_FOR_A_PART}`])).toEqual([]);
  });

  test.skipIf(IS_OTHER_SHELL)('in scripts passes ShellCheck, as POSIX sh if it goes to hosts', async () => {
    const [forHosts, others] = [true, false].map((wanted) => scripts.filter(({ path }) => isShipped(path) === wanted));
    expect(await shellcheck(others, [])).toEqual([]);
    if (forHosts.length > 0) expect(await shellcheck(forHosts, ['--shell=sh'])).toEqual([]);
  });

  test.skipIf(IS_OTHER_SHELL)('for completion in bash passes ShellCheck', async () => {
    let code = '';
    printCompletionScript(['bash'], { display: { write: (text) => (code += text) } });
    expect(code).toContain('COMPREPLY');
    expect(await shellcheck([{ path: 'the completion', line: 1, code }], ['--shell=bash'])).toEqual([]);
  });

  test.each(IS_OTHER_SHELL ? ['/bin/sh'] : SHELLS)('can all be parsed by %s', (shell) => {
    const complaintAbout = (input) => {
      const { status, stderr } = spawnSync(shell, ['-n'], { argv0: 'sh', input, encoding: 'utf8' });
      return status === 0 ? [] : [stderr];
    };
    if (complaintAbout(shipped.map(({ code }) => code).join('\n')).length === 0) return;
    expect(shipped.flatMap((piece) => complaintAbout(piece.code).map((said) => `${placeOf(piece)}: ${said}`))).toEqual(
      [],
    );
  });
});

/** bash 3.2 ends `$(` at the first parenthesis that has no partner, even if that is the one after a pattern. */
function hasCaseCutShort(code) {
  return Array.from(code.matchAll(/\$\((?!\()/g)).some(({ index }) => {
    let [end, depth] = [index + 2, 1];
    for (; end < code.length && depth > 0; end++) depth += { '(': 1, ')': -1 }[code[end]] ?? 0;
    const count = (word) => code.slice(index, end).match(word)?.length ?? 0;
    return count(/\bcase\b/g) > count(/\besac\b/g);
  });
}

// CI cannot have these shells, so what broke them is forbidden.
test.for([
  ['`command exec`, after which bash 3.2 never ends', /\bcommand +(-p +)?exec\b/, 'command exec 3>f'],
  ['`<&N`, after which bash before 5.0 frees memory twice: write `>&N`', /<&\s*[^-\s]/, 'exec 7<&0'],
  [
    '`case` inside `$(...)` with a pattern that has no `(`, which bash 3.2 cannot read',
    { test: hasCaseCutShort },
    'a=$(case b in b) ;; esac)',
  ],
  [
    "an escaped NUL for `printf %b`, at which FreeBSD's stops",
    /printf +['"]?%b.*\\0+(?![0-7])/,
    String.raw`printf %b 'a\0000b'`,
  ],
  [
    '`trap -` to undo the ignoring of SIGHUP, which bash 4.2 does not do in a subshell',
    { test: (code) => /trap '' HUP$/m.test(code) && code.includes('trap - HUP') },
    "trap '' HUP\n(trap - HUP)",
  ],
  ['`md5sum` or its kin by name, which macOS lacks: use `execChecksum`', /\b(md5|sha\d+)sum\b/, 'md5sum <f'],
])('no shell code has %s', ([, construct, example]) => {
  expect(construct.test(example)).toBe(true);
  const withoutComments = ({ code, whole = code }) => whole.replace(/^\s*#.*/gm, '');
  expect(shipped.filter((piece) => construct.test(withoutComments(piece))).map((piece) => placeOf(piece))).toEqual([]);
});
