# Runs a module in a runspace of its own. Gives its exit code and output, and a message and a trace if it crashed.
# With $seconds, a module that takes longer is left running, and nothing is given.
param($given, [int]$seconds)

$least = $given.versions
if ($least.powerShell -and [version]($PSVersionTable.PSVersion -replace '-.*') -lt $least.powerShell) {
    throw "This module needs PowerShell $($least.powerShell) or later, and the host has $($PSVersionTable.PSVersion)"
}
if ($least.windows -and $onWindows -and [Environment]::OSVersion.Version -lt $least.windows) {
    throw "This module needs Windows $($least.windows) or later, and the host has $([Environment]::OSVersion.Version)"
}
Add-Utility $given.csharp

# Each module has been run in a new process, so it compiles its own C# whenever it runs. An alias comes before a
# function, and leaves the real one to modules that pass its text to other processes.
$prepare = {
    param($utilities, $compiled)
    foreach ($utility in $utilities) {
        New-Module -Name $utility.Name -ScriptBlock $utility.Block | Import-Module -Global -WarningAction SilentlyContinue
    }
    if (-not ${function:Add-CSharpType}) { return }
    New-Module -Name Fettle -ArgumentList ${function:Add-CSharpType}, $compiled -ScriptBlock {
        $compile, $compiled = $args
        function Add-CSharpTypeOnce([string[]]$References, [string[]]$CompileSymbols = @(), [switch]$PassThru) {
            $key = ($References + $CompileSymbols) -join "`0"
            if (-not $compiled.ContainsKey($key)) {
                $compiled[$key] = & $compile -References $References -CompileSymbols $CompileSymbols -PassThru @args
            }
            if ($PassThru) { $compiled[$key] }
        }
    } | Import-Module -Global
    Set-Alias -Name Add-CSharpType -Value Add-CSharpTypeOnce -Scope Global
}

if (-not $session.Compiled) { $session.Compiled = [Collections.Hashtable]::new() }
$utilities = @(foreach ($source in $given.modules) { @{ Name = $source.name -replace '\.psm1$'; Block = Get-Block $source } })
$shell = $session.NextShell
if (-not $shell) { $shell = [PowerShell]::Create() }
$session.NextShell = $null
$variables = $shell.Runspace.SessionStateProxy
$variables.SetVariable('ErrorActionPreference', 'Stop')
$variables.SetVariable('complex_args', $given.arguments)
$variables.SetVariable('fettle_module', (Get-Block $given.module))
[TimeZoneInfo]::ClearCachedData()
[Globalization.CultureInfo]::CurrentCulture.ClearCachedData()

$console, $printed = [Console]::Out, [IO.StringWriter]::new()
[Console]::SetOut($printed)
$crash = $null
try {
    if ($utilities) { $null = $shell.AddScript($prepare, $true).AddArgument($utilities).AddArgument($session.Compiled).Invoke() }
    $shell.Commands.Clear()
    $running = $shell.AddScript('. $fettle_module').BeginInvoke()
    if ($seconds -and -not $running.AsyncWaitHandle.WaitOne([TimeSpan]::FromSeconds($seconds))) { return }
    foreach ($item in $shell.EndInvoke($running)) { $printed.WriteLine([string]$item) }
    if ($shell.Streams.Error.Count) { $crash = $shell.Streams.Error[0] }
}
catch {
    $crash = $_.Exception.InnerException.ErrorRecord
    if (-not $crash) { $crash = $_ }
}
finally { [Console]::SetOut($console) }

[int]$variables.GetVariable('LASTEXITCODE')
# Some modules give their result to Write-Host.
$shown = foreach ($record in $shell.Streams.Information) { if ($record.Tags -contains 'PSHOST') { "$record`n" } }
(-join $shown) + $printed.ToString()
if ($crash) {
    "Unhandled exception while executing module: $($crash.Exception.Message)"
    "$crash`n$($crash.InvocationInfo.PositionMessage)`n$($crash.ScriptStackTrace)"
    # Ansible.Basic removes a crashed module's temporary files when the process ends.
    $session.IsSpent = $true
}

# While the reply travels: files that the module left open are closed, and the next runspace is opened.
$session.LastShell = $shell
$session.Afterwards = {
    $session.LastShell.Dispose()
    $session.LastShell = $null
    [GC]::Collect()
    [GC]::WaitForPendingFinalizers()
    $session.NextShell = [PowerShell]::Create()
    $null = $session.NextShell.Runspace
}
