# The one request of an async job's PowerShell. It runs the module, and leaves the result in the job's file.
param($given)

Send-Reply 'started'
try { $rc, $printed, $message, $null = & (Get-Block $given.code) $given.given $given.seconds }
catch { $rc, $message = 1, $_.Exception.GetBaseException().Message }
if ($null -eq $rc) { $message = $given.late }
elseif (-not $message -and -not $printed.Trim()) { $message = "the module exited with $rc without printing a result" }
if ($message) { $printed = ConvertTo-Json -Compress @{ failed = $true; msg = $message } }
$null = & (Get-Block $given.file) @{ folder = $given.folder; id = $given.id; text = $printed }
if ($null -eq $rc -and $onWindows) { & "$env:SystemRoot\System32\taskkill.exe" /F /T /PID $PID }
[Environment]::Exit(0)
