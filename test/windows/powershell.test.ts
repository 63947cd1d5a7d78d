// What fettle writes for PowerShell, checked by a real one.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import runas from '../../plugins/become/runas.ts';
import cmd from '../../plugins/shell/cmd.ts';
import powershell from '../../plugins/shell/powershell.ts';
import { referencesIn, textOfScript } from '../../src/foreign/windows/requirements.ts';
import { processChannel } from '../../src/session/process-channel.ts';
import { withoutClixml } from '../../src/session/windows/clixml.ts';
import { envelope, PowerShellProcess } from '../../src/session/windows/process.ts';
import { NOTHING, PowerShellSource } from '../../src/session/windows/source.ts';
import { AFTER_LOGON, firstLine, ON_STANDARD_STREAMS, onPipe } from '../../src/session/windows/start.ts';
import { DefinedTypes, typesIn } from '../../src/session/windows/types.ts';
import { RequestWriter } from '../../src/session/windows/wire.ts';
import { Float } from '../../src/values/value.ts';
import { projectFiles } from '../shell/sources.ts';
import { describeWithAnsible } from '../support/ansible-core.ts';
import { execute, REPOSITORY, scratch } from '../support/cli.ts';
import { PWSH_ENV, pwsh } from '../support/powershell.ts';

const AWKWARD = [
  ...' \t\'"`$&|;,(){}[]<>@#%!^*?~=-\\/.:‘’‚‛“”„–—é😀a1',
  '--%',
  '$(1)',
  '%PATH%',
  '0x10',
  '1e3',
  '$true',
];
const word = (more = []) => fc.string({ unit: fc.constantFrom(...AWKWARD, ...more), maxLength: 6 });
const wordLists = (more) => fc.sample(fc.array(word(more), { maxLength: 30 }), { seed: 22, numRuns: 60 });

async function startPowerShell() {
  const env = { ...PWSH_ENV, HOME: scratch(), PATH: process.env.PATH };
  const shell = new PowerShellProcess(await processChannel([pwsh(), ...ON_STANDARD_STREAMS], { env }));
  onTestFinished(() => shell.end());
  return async (text, given, body) => {
    const { status, fields } = await shell.send({ code: new PowerShellSource('test.ps1', text), given, body });
    expect(status, String(fields)).toBe('ok');
    return fields.map(String);
  };
}

describeWithAnsible('in a real PowerShell', () => {
  test('each shell plugin quotes words so that they arrive as they are', async () => {
    const run = await startPowerShell();
    const lists = wordLists(['\n', '\r']);
    const show = 'function Show { ConvertTo-Json -Compress -EscapeHandling EscapeNonAscii @($args | % { "$_" }) }';
    const lines = lists.map((words) => powershell.commandLine(['Show', ...words]));
    const said = await run(`${show}; foreach ($line in $args[0]) { Invoke-Expression $line }`, lines);
    expect(said.map((text) => JSON.parse(text))).toEqual(lists);

    // .NET splits a command line as programs on Windows do. cmd.exe has taken the carets out by then.
    const split = `foreach ($line in $args[0]) {
      $start = [Diagnostics.ProcessStartInfo]::new('printf', "%s\\n $line"); $start.RedirectStandardOutput = $true
      [Diagnostics.Process]::Start($start).StandardOutput.ReadToEnd() }`;
    const plain = wordLists().map((words) => ['first', ...words]);
    const quoted = plain.map((words) => cmd.commandLine(words));
    expect(quoted.join().replace(/\^./g, '')).not.toMatch(/[()%!^"<>&|]/);
    const printed = await run(
      split,
      quoted.map((line) => line.replace(/\^(.)/g, '$1')),
    );
    expect(printed.map((text) => text.split('\n').slice(0, -1))).toEqual(plain);
    expect(() => cmd.commandLine(['a\nb'])).toThrow('line break');
  });

  test('values arrive whole, with the types that modules expect, and programs cannot take the input', async () => {
    const run = await startPowerShell();
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.oneof(word(['\n', '\0']), fc.maxSafeInteger(), fc.boolean(), fc.constant(null)),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(word(), tie('value'), { maxKeys: 1, noNullPrototype: true }),
      ),
    }));
    const values = fc.sample(value, { seed: 22, numRuns: 200 });
    expect(JSON.parse((await run('ConvertTo-Json -Depth 9 $args[0]', values))[0])).toEqual(values);
    const typed = [1, 2 ** 40, 2n ** 70n, new Float(1), new Float(1e300), '2020-01-01T00:00:00Z', [[]], new Map()];
    expect(await run('$args[0] | % { $_.GetType().Name }', typed)).toEqual(
      'Int32 Int64 Decimal Decimal Double String Object[] Hashtable'.split(' '),
    );
    // The console's own stream would hang under Windows' sshd.
    expect(await run('$session.Reader.BaseStream.GetType().Name')).toEqual(['FileStream']);
    const count = '$all = [IO.MemoryStream]::new(); & /bin/cat; Read-Body $all; $all.Length';
    for (const size of [0, 1, 3 * 256 * 1024, 2_000_000])
      expect(await run(count, null, () => [Buffer.alloc(size)])).toEqual([String(size)]);
  });

  test('a request that is cut at the point of a number is not run', async () => {
    const request = new RequestWriter().line([envelope({ code: NOTHING }), new Float(1.5)]);
    const input = firstLine('tag') + request.slice(0, request.indexOf('.') + 1);
    const { stdout } = await execute([pwsh(), ...ON_STANDARD_STREAMS], { cwd: scratch(), env: PWSH_ENV, input });
    expect(stdout.match(/^tag \w+/gm)).toEqual(['tag ready']);
  });

  test('every script is one that Windows PowerShell 5.1 can run', async () => {
    const files = projectFiles().filter((path) => /^(src|plugins)\/.*\.ps1$/.test(path));
    const decoded = (args) => Buffer.from(args.at(-1), 'base64').toString('utf16le');
    const ours = [
      ...files.map((path) => readFileSync(join(REPOSITORY, path), 'utf8')),
      ...[ON_STANDARD_STREAMS, onPipe('name')].map(decoded),
      Buffer.from(firstLine('tag'), 'base64').toString(),
    ];
    const tooNew = {
      '$a ? 1 : 2': '?',
      '$a ??= 1': '??=',
      '${a}?.b': '?.',
      '"`e[0m"': '"`e[0m"',
      'Get-Item && Get-Item': '&&',
      'if ($IsWindows) {}': '$IsWindows',
      'Join-String': 'Join-String',
      'ForEach-Object -Parallel {}': 'ForEach-Object -Parallel',
      '[IO.File]::Move($a, $b, $true)': 'Move',
    };
    const { stdout, stderr } = await execute(
      [pwsh(), '-NoProfile', join(import.meta.dirname, 'fixtures/too-new.ps1')],
      {
        cwd: scratch(),
        env: PWSH_ENV,
        input: JSON.stringify([...ours, ...Object.keys(tooNew)]),
      },
    );
    expect([files.length > 5, stderr]).toEqual([true, '']);
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual([...ours.map(() => []), ...Object.values(tooNew).map((found) => [found])]);
    // Windows PowerShell would read a file without a byte order mark in the local code page.
    expect(ours.join('')).not.toMatch(/[^\n -~]/);
  });
});

test('the line that starts PowerShell is the same in both shells, and short enough for a logon', () => {
  const argv = ['PowerShell', ...ON_STANDARD_STREAMS];
  expect([powershell.commandLine(argv), cmd.commandLine(argv)]).toEqual([argv.join(' '), argv.join(' ')]);
  const program = '"C:\\Windows\\System32\\WindowsPowerShell\\v1.0\\powershell.exe"';
  expect([program, ...AFTER_LOGON].join(' ').length).toBeLessThan(1024);
});

test('errors are taken out of CLIXML', () => {
  const xml =
    '<Objs Version="1.1.0.1"><Obj S="progress"><S>x</S></Obj><S S="Error">a &lt;_x005F_x000D_b_x000D__x000A_</S></Objs>';
  expect(withoutClixml(`#< CLIXML\r\nplain\r\n${xml}`)).toBe('plain\r\na <_x000D_b\r\n');
});

test("a module's requirements are found however it was saved", () => {
  const text =
    '#requires -modules Ansible.ModuleUtils.A\r\n#Requires -Module Other\r\n#AnsibleRequires -CSharpUtil ..module_utils.B -Optional\r\n';
  for (const encoding of ['utf8', 'utf16le']) {
    expect(referencesIn(textOfScript(Buffer.from(`\ufeff${text}`, encoding)), 'psm1')).toEqual([
      { name: 'Ansible.ModuleUtils.A', language: 'psm1', isOptional: false },
      { name: '..module_utils.B', language: 'cs', isOptional: true },
    ]);
  }
});

test('code that would define a type again, or link to an earlier compilation, does not fit a process', () => {
  const script = (namespace, body) => `Add-Type 'namespace ${namespace} { class Native { ${body} } }'`;
  const [used, user] = ['used', 'user'].map((name) => new PowerShellSource(name, `class ${name} {}`));
  const types = new DefinedTypes();
  const add = (scripts, utilities = []) =>
    types.add({ scripts, utilities, uses: (one) => (one === user ? [used] : []) });
  expect([add([script('A', 1)], [used]), add([script('A', 1)], [used]), add([script('B', 2)])]).toEqual([
    true,
    true,
    true,
  ]);
  expect([add([], [used, user]), add([script('A', 2)])]).toEqual([false, false]);
});

test('types are known by their whole names', () => {
  const code = '//TypeAccelerator -Name My.Short -TypeName Long\nnamespace My.Space { public enum Long : int {} }';
  expect(typesIn(code)).toEqual(['my.short', 'my.space.long']);
});

test('runas reads its flags', () => {
  expect(runas.logOn('')).toEqual({ type: 'interactive', flags: 'withprofile' });
  expect(runas.logOn('logon_type=new_credentials logon_flags=netcredentials_only,with_profile')).toEqual({
    type: 'newcredentials',
    flags: 'netcredentialsonly,withprofile',
  });
  expect(runas.logOn('logon_flags=').flags).toBe('0');
  for (const flags of ['-H', 'logon_type=', 'logon_type=bach', 'colour='])
    expect(() => runas.logOn(flags)).toThrow('not a flag');
});
