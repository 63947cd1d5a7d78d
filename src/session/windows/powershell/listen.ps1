# The first request of the become user's PowerShell. It moves the session to a pipe, which runas.ps1 opens.
param($given)

$pipe = & (Get-Block $given.pipe) $given.name $given.sid
if (-not $pipe.WaitForConnectionAsync().Wait(60000)) { exit 1 }
$session.Reader = [IO.StreamReader]::new($pipe, $utf8, $false, 65536)
$session.Output = $pipe
