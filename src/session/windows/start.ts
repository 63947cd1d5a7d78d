import { powerShellFile } from './source.ts';
import { base64Of } from './wire.ts';

export const POWERSHELL = 'PowerShell';

/** The arguments that make PowerShell run `code`. None of them needs quotes in any shell. */
export function argumentsToRun(code: string): string[] {
  const encoded = Buffer.from(code, 'utf16le').toString('base64');
  return ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Unrestricted', '-EncodedCommand', encoded];
}

/** Runs the first line of the stream `$i`. It is short, since a logon allows a command line of 1,024 characters. */
const runFirstLine = (streams: string) =>
  `${streams};$r=[IO.StreamReader]::new($i,[Text.Encoding]::UTF8,$true,65536);` +
  '&([ScriptBlock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($r.ReadLine())))) $r $o';

export const ON_STANDARD_STREAMS = argumentsToRun(
  runFirstLine('$i=[Console]::OpenStandardInput();$o=[Console]::OpenStandardOutput()'),
);

export const onPipe = (name: string): string[] =>
  argumentsToRun(runFirstLine(`$i=$o=[IO.Pipes.NamedPipeClientStream]::new('${name}');$i.Connect(60000)`));

/** One braced block, so that none of it runs if it is cut short. Each reply starts with `tag`. */
export const firstLine = (tag: string): string =>
  `${base64Of(`&{${powerShellFile('session').text}} $args[0] $args[1] '${tag}'`)}\n`;
