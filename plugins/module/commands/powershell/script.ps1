# Saves a user's script, runs it and removes it. Gives its exit code, its output and its errors.
param($given)

# The line of an object is its text, as in Ansible. Those whose text would say nothing are formatted.
function ConvertTo-Line($items) {
    $opaque = [Collections.ArrayList]::new()
    foreach ($item in @($items) + , $opaque) {
        $isLast = [object]::ReferenceEquals($item, $opaque)
        if (-not $isLast -and $null -ne $item -and ($item -is [Collections.IDictionary] -or $item.PSObject.TypeNames[0] -match 'PSCustomObject$|^Selected\.|\.Internal\.Format\.')) {
            $null = $opaque.Add($item)
            continue
        }
        if ($opaque.Count) { ($opaque | Out-String -Width 200).TrimEnd() }
        $opaque.Clear()
        if (-not $isLast) { [string]$item }
    }
}

$folder = [IO.Path]::Combine((Expand-Path $given.parent), "fettle-$([IO.Path]::GetRandomFileName())")
$null = [IO.Directory]::CreateDirectory($folder)
try {
    $path = [IO.Path]::Combine($folder, $given.name)
    [IO.File]::WriteAllBytes($path, $given.bytes)
    $shell = [PowerShell]::Create()
    if ($given.chdir) {
        [Environment]::CurrentDirectory = Expand-Path $given.chdir
        $null = $shell.Runspace.SessionStateProxy.Path.SetLocation([WildcardPattern]::Escape([Environment]::CurrentDirectory))
    }
    $quoted = [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($path)
    $items = [Management.Automation.PSDataCollection[psobject]]::new()
    $rc, $errors, $complaints = $null, @(), [IO.StringWriter]::new()
    [Console]::SetError($complaints)
    try { $shell.AddScript("& { & $($given.executable) '$quoted'$($given.arguments)`n} 6>&1").Invoke($null, $items) }
    catch {
        $record = $_.Exception.InnerException.ErrorRecord
        $rc, $errors = 1, @($(if ($record) { $record } else { $_ }))
    }
    if ($null -eq $rc) { $rc = [int]$shell.Runspace.SessionStateProxy.GetVariable('LASTEXITCODE') }
    $rc
    $shown = foreach ($item in $items) { if ($item -isnot [Management.Automation.InformationRecord] -or $item.Tags -contains 'PSHOST') { , $item } }
    if ($items.Count) { (@(ConvertTo-Line $shown) -join "`r`n") + [Environment]::NewLine } else { '' }
    "$complaints" + -join $(foreach ($record in @($shell.Streams.Error) + $errors) {
            if ($record.FullyQualifiedErrorId -like 'NativeCommandError*') { "$record" + [Environment]::NewLine }
            else { "$record", $record.ScriptStackTrace, '' -join [Environment]::NewLine }
        })
}
finally { Remove-Item -LiteralPath $folder -Recurse -Force -ErrorAction SilentlyContinue }
