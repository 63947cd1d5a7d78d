import { powerShellFile } from './source.ts';
import { base64Of } from './wire.ts';

export const POWERSHELL = 'PowerShell';

/** The arguments that make PowerShell run `code`. None of them needs quotes in any shell. */
export function argumentsToRun(code: string): string[] {
  const encoded = Buffer.from(code, 'utf16le').toString('base64');
  return ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Unrestricted', '-EncodedCommand', encoded];
}

/** Runs the first line of the stream `$i`. */
const runFirstLine = (streams: string) =>
  `${streams};$r=[IO.StreamReader]::new($i,[Text.Encoding]::UTF8,$true,65536);` +
  '&([ScriptBlock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($r.ReadLine())))) $r $o';

const CONSOLE_STREAMS = '$i=[Console]::OpenStandardInput();$o=[Console]::OpenStandardOutput()';

/**
 * The .NET Framework's console stream waits for its handle before it reads. The overlapped pipes of Windows' sshd never
 * end that wait, so the handle is read as a file (PowerShell/Win32-OpenSSH#1314, PowerShell/PowerShell#2336).
 */
const INPUT_AS_FILE =
  "$h=$i.GetType().GetField('_handle','NonPublic,Instance').GetValue($i);" +
  "if($h -is [Runtime.InteropServices.SafeHandle]){$i=[IO.FileStream]::new($h,[IO.FileAccess]'Read')}";

export const ON_STANDARD_STREAMS = argumentsToRun(runFirstLine(`${CONSOLE_STREAMS};${INPUT_AS_FILE}`));

/** A logon gives ordinary pipes, and allows a command line of only 1,024 characters. */
export const AFTER_LOGON = argumentsToRun(runFirstLine(CONSOLE_STREAMS));

export const onPipe = (name: string): string[] =>
  argumentsToRun(runFirstLine(`$i=$o=[IO.Pipes.NamedPipeClientStream]::new('${name}');$i.Connect(60000)`));

/** One braced block, so that none of it runs if it is cut short. Each reply starts with `tag`. */
export const firstLine = (tag: string): string =>
  `${base64Of(`&{${powerShellFile('session').text}} $args[0] $args[1] '${tag}'`)}\n`;
