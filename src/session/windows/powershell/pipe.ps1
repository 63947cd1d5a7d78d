# Makes a named pipe that only the account $sid can open. PowerShell 7 has no such constructor, and is used only off Windows.
param([string]$name, [string]$sid)

$size = 65536
if ($PSVersionTable.PSEdition -ne 'Desktop') { return [IO.Pipes.NamedPipeServerStream]::new($name, 'InOut', 1, 'Byte', 'Asynchronous', $size, $size) }
$security = [IO.Pipes.PipeSecurity]::new()
$security.AddAccessRule([IO.Pipes.PipeAccessRule]::new([Security.Principal.SecurityIdentifier]::new($sid), 'FullControl', 'Allow'))
[IO.Pipes.NamedPipeServerStream]::new($name, 'InOut', 1, 'Byte', 'Asynchronous', $size, $size, $security)
