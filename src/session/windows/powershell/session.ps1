# The host's side of the protocol, which docs/windows.md describes. It answers requests until its input ends.
# The scripts that requests name are called from here, so they can use these functions and $session.
param($reader, $output, $tag)

# Global, for the compiler's module. Windows PowerShell would write its progress to standard error, as XML without an end.
$global:ErrorActionPreference = 'Stop'
$global:ProgressPreference = 'SilentlyContinue'
$utf8 = [Text.UTF8Encoding]::new($false)
$onWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
$sid = if ($onWindows) { [Security.Principal.WindowsIdentity]::GetCurrent().User.Value } else { '' }
$session = @{ Reader = $reader; Output = $output; Sources = @{}; IsInBody = $false; IsSpent = $false; Afterwards = $null }

# The values of wire.ts. No cmdlet sees them and they are never code, so PowerShell's logs do not get them.
function Read-Value([string]$line) {
    $outer = [Collections.Stack]::new()
    $items = [Collections.ArrayList]::new()
    foreach ($token in $line.Split(' ')) {
        $rest = $token.Substring(1)
        switch -CaseSensitive ($token.Substring(0, 1)) {
            's' { $null = $items.Add($utf8.GetString([Convert]::FromBase64String($rest))) }
            'b' { $null = $items.Add([Convert]::FromBase64String($rest)) }
            'i' { $null = $items.Add([int]$rest) }
            'l' { $null = $items.Add([long]$rest) }
            'm' { $null = $items.Add([decimal]$rest) }
            'd' { $null = $items.Add([double]$rest) }
            't' { $null = $items.Add($rest -eq '1') }
            'n' { $null = $items.Add($null) }
            'r' { $null = $items.Add($session.Sources[$rest]) }
            '(' {
                $outer.Push($items)
                $items = [Collections.ArrayList]::new()
            }
            ')' {
                $inner = $items
                $items = $outer.Pop()
                if ($rest -eq 'list') { $null = $items.Add($inner.ToArray()); break }
                $table = @{}
                for ($index = 0; $index -lt $inner.Count; $index += 2) { $table[$inner[$index]] = $inner[$index + 1] }
                if ($rest) { $session.Sources[$rest] = $table }
                $null = $items.Add($table)
            }
        }
    }
    $items[0]
}

# The line break in front parts it from whatever a task's programs have printed.
function Send-Reply([string]$status, $fields) {
    $line = [Text.StringBuilder]::new("`n$tag $status")
    foreach ($field in $fields) {
        if ($field -isnot [byte[]]) { $field = $utf8.GetBytes([string]$field) }
        $null = $line.Append(' ').Append([Convert]::ToBase64String($field))
    }
    $bytes = $utf8.GetBytes($line.Append("`n").ToString())
    $session.Output.Write($bytes, 0, $bytes.Length)
    $session.Output.Flush()
}

# Copies the bytes that follow a request. A body without its last line ends the session, and so the request.
function Read-Body([IO.Stream]$stream) {
    while ($session.IsInBody) {
        $line = $session.Reader.ReadLine()
        if ($null -eq $line -or $line.Length % 4 -gt 1) { exit 1 }
        if ($line.Length -eq 1 -and $line -eq '.') { $session.IsInBody = $false; return }
        $bytes = [Convert]::FromBase64String($line)
        $stream.Write($bytes, 0, $bytes.Length)
    }
}

# A source is parsed once, unless it defines classes: those belong to the runspace that first ran them.
function Get-Block($source) {
    if ($source.block) { return $source.block }
    $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($source.text, $source.name, [ref]$null, [ref]$errors)
    if ($errors) { throw "$($source.name) line $($errors[0].Extent.StartLineNumber): $($errors[0].Message)" }
    $block = $tree.GetScriptBlock()
    $types = foreach ($statement in $tree.EndBlock.Statements) { if ($statement -is [Management.Automation.Language.TypeDefinitionAst]) { $statement } }
    if (-not $types) { $source.block = $block }
    $block
}

# Compiles those of the C# utilities that this process does not have yet, with the user's Ansible.ModuleUtils.AddType.
function Add-Utility($csharp) {
    $new = @(foreach ($source in $csharp.sources) { if (-not $source.isCompiled) { $source } })
    if (-not $new) { return }
    $compiler = New-Module -ScriptBlock (Get-Block $csharp.compiler)
    & $compiler { Add-CSharpType -References $args[0] } @($new | ForEach-Object { $_.text })
    foreach ($source in $new) { $source.isCompiled = $true }
}

# A path on a drive that does not exist is only missing.
function Expand-Path([string]$path) {
    $expanded = [Environment]::ExpandEnvironmentVariables($path)
    try { $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($expanded) }
    catch [Management.Automation.DriveNotFoundException] { $expanded }
}

# A program that inherited the real input would take requests, or wait for ever. It gets one that has ended.
function Hide-StandardInput {
    $pipe = [IO.Pipes.AnonymousPipeServerStream]::new('Out', 'Inheritable')
    $session.EndedInput = $pipe.ClientSafePipeHandle
    $pipe.Dispose()
    $handle = $session.EndedInput.DangerousGetHandle()
    $library, $name, $types, $values = if ($onWindows) { 'kernel32.dll', 'SetStdHandle', @([int], [IntPtr]), @(-10, $handle) }
    else { 'libc', 'dup2', @([int], [int]), @($handle.ToInt32(), 0) }
    # This needs no C# compiler, which takes a second to start.
    $assembly = [Reflection.Emit.AssemblyBuilder]::DefineDynamicAssembly([Reflection.AssemblyName]::new('Fettle'), 'Run')
    $type = $assembly.DefineDynamicModule('Fettle').DefineType('FettleNative', 'Public')
    $method = $type.DefinePInvokeMethod($name, $library, 'Public, Static, PinvokeImpl', 'Standard', [int], [Type[]]$types, 'Winapi', 'Auto')
    $method.SetImplementationFlags('PreserveSig')
    $null = $type.CreateType().GetMethod($name).Invoke($null, [object[]]$values)
}

# What a new process would not share with this one: the variables in the registry, the rules for trusting servers,
# and libraries that were loaded from files, which stay locked.
function Get-ProcessState {
    $web = [Net.ServicePointManager]
    $parts = @([bool]$web::ServerCertificateValidationCallback, "$($web::CertificatePolicy)")
    foreach ($target in 'Machine', 'User') {
        foreach ($variable in [Environment]::GetEnvironmentVariables($target).GetEnumerator()) { $parts += "$($variable.Key)=$($variable.Value)" }
    }
    $ownFolders = '^(' + [regex]::Escape($PSHOME) + '|[a-z]:\\windows\\|$)'
    foreach ($assembly in [AppDomain]::CurrentDomain.GetAssemblies()) {
        if (-not $assembly.IsDynamic -and $assembly.Location -notmatch $ownFolders) { $parts += $assembly.Location }
    }
    $parts -join "`n"
}

function Set-Environment($wanted) {
    $current = [Environment]::GetEnvironmentVariables()
    foreach ($name in $current.Keys) {
        if (-not $wanted.Contains($name)) { [Environment]::SetEnvironmentVariable($name, [NullString]::Value) }
    }
    foreach ($name in $wanted.Keys) {
        if ($current[$name] -cne $wanted[$name]) { [Environment]::SetEnvironmentVariable($name, $wanted[$name]) }
    }
}

function Invoke-Request($request) {
    try {
        foreach ($pair in $request.environment) { [Environment]::SetEnvironmentVariable($pair[0], $pair[1]) }
        $status, $fields = 'ok', @(& (Get-Block $request.code) $request.given)
    }
    catch { $status, $fields = 'failed', $_.Exception.GetBaseException().Message }
    Read-Body ([IO.Stream]::Null)
    Send-Reply $status $fields
}

Hide-StandardInput
# Programs write in the console's encoding. A process without a console has none to set.
try { [Console]::InputEncoding = [Console]::OutputEncoding = $utf8 } catch { $null = $_ }
[Console]::SetIn([IO.TextReader]::Null)
$atStart = @{
    Environment = [Environment]::GetEnvironmentVariables()
    Folder = [Environment]::CurrentDirectory
    Protocols = [Net.ServicePointManager]::SecurityProtocol
    State = Get-ProcessState
}
Send-Reply 'ready' $sid

# A request that was cut short lacks its full stop.
while (($line = $session.Reader.ReadLine()) -and $line.EndsWith(' .', [StringComparison]::Ordinal)) {
    $request = Read-Value $line
    $session.IsInBody = $request.hasBody
    if ($session.IsSpent -or (Get-ProcessState) -cne $atStart.State) {
        Read-Body ([IO.Stream]::Null)
        Send-Reply 'spent'
        break
    }
    Invoke-Request $request
    Set-Environment $atStart.Environment
    [Environment]::CurrentDirectory = $atStart.Folder
    [Net.ServicePointManager]::SecurityProtocol = $atStart.Protocols
    $afterwards, $session.Afterwards = $session.Afterwards, $null
    if ($afterwards) { & $afterwards }
}
