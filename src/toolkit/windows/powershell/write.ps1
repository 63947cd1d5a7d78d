# Makes folders, and replaces files with those that follow the request, one after the other. Gives the names of backups.
param($given)

$root = Expand-Path $given.root
$hasAccessControl = $PSVersionTable.PSEdition -eq 'Desktop'
function Get-FullPath([string]$name) {
    if ($name) { [IO.Path]::Combine($root, $name.Replace([char]'/', [IO.Path]::DirectorySeparatorChar)) } else { $root }
}

# In Windows PowerShell the new file has the old one's permissions from the start.
function Open-New([string]$new, [string]$path) {
    if (-not $hasAccessControl -or -not [IO.File]::Exists($path)) { return [IO.File]::Open($new, 'CreateNew', 'Write', 'None') }
    $rights = [Security.AccessControl.FileSystemRights]::Write
    [IO.FileStream]::new($new, 'CreateNew', $rights, 'None', 4096, 'None', [IO.File]::GetAccessControl($path, 'Access'))
}

function Copy-Part($received, [string]$scratch, [string]$path, $file) {
    $sha1 = [Security.Cryptography.SHA1]::Create()
    $stream = Open-New $scratch $path
    try {
        for ($left = [long]$file.size; $left -gt 0; $left -= $count) {
            $count = $received.Read($buffer, 0, [Math]::Min([long]$buffer.Length, $left))
            if ($count -eq 0) { break }
            $stream.Write($buffer, 0, $count)
            $null = $sha1.TransformBlock($buffer, 0, $count, $buffer, 0)
        }
        $stream.Flush($true)
    }
    finally { $stream.Dispose() }
    $null = $sha1.TransformFinalBlock($buffer, 0, 0)
    if ([BitConverter]::ToString($sha1.Hash).Replace('-', '') -ne $file.checksum) { throw "the source of '$path' changed while it was being copied" }
}

# A copy would get the permissions of its folder, but keeps those of a file that it overwrites.
function Save-Backup([string]$path) {
    $backup = "$path.$PID.$([DateTime]::Now.ToString('yyyyMMdd-HHmmss', [cultureinfo]::InvariantCulture))"
    for ($ending = '.bak'; [IO.File]::Exists($backup + $ending); $ending = "-1$ending") { }
    (Open-New ($backup + $ending) $path).Dispose()
    [IO.File]::Copy($path, $backup + $ending, $true)
    $backup + $ending
}

function Copy-Owner([string]$from, [string]$to) {
    if (-not $hasAccessControl) { return }
    $type = [Security.Principal.SecurityIdentifier]
    $owner = [IO.File]::GetAccessControl($from, 'Owner').GetOwner($type)
    $security = [IO.File]::GetAccessControl($to, 'Owner')
    if ($owner -eq $security.GetOwner($type)) { return }
    $security.SetOwner($owner)
    [IO.File]::SetAccessControl($to, $security)
}

# The length comes first, so that a full disk fails before anything is overwritten.
function Write-Into([string]$scratch, [string]$path) {
    $from = [IO.File]::OpenRead($scratch)
    try {
        $to = [IO.File]::Open($path, 'Open', 'Write', 'ReadWrite')
        try {
            $to.SetLength($from.Length)
            $from.CopyTo($to)
            $to.Flush($true)
        }
        finally { $to.Dispose() }
    }
    finally { $from.Dispose() }
}

# Replace keeps the old file's permissions and time of creation, but not its owner. It refuses a file that is read-only,
# and one that a program has open, unless that allows it to be deleted.
function Move-Over([string]$scratch, [string]$path) {
    $isReadOnly = [IO.FileInfo]::new($path).IsReadOnly
    if ($isReadOnly) { [IO.FileInfo]::new($path).IsReadOnly = $false }
    try {
        if ($given.backup) { Save-Backup $path }
        try {
            Copy-Owner $path $scratch
            [IO.File]::Replace($scratch, $path, [NullString]::Value)
        }
        catch {
            # Replace may fail after it has taken the old file away.
            if ([IO.File]::Exists($path)) { Write-Into $scratch $path }
            else { [IO.File]::Move($scratch, $path) }
        }
    }
    finally { if ($isReadOnly -and [IO.File]::Exists($path)) { [IO.FileInfo]::new($path).IsReadOnly = $true } }
}

# Nothing is touched until all has arrived. Windows removes this file even if the process is killed.
$buffer = [byte[]]::new(65536)
$received = if ($given.size -le 16MB) { [IO.MemoryStream]::new() }
else { [IO.FileStream]::new([IO.Path]::GetTempFileName(), 'Open', 'ReadWrite', 'None', 65536, 'DeleteOnClose') }
try {
    Read-Body $received
    $received.Position = 0
    foreach ($name in $given.folders) { $null = [IO.Directory]::CreateDirectory((Get-FullPath $name)) }
    foreach ($file in $given.files) {
        $path = Get-FullPath $file.name
        for ($links = 0; [IO.File]::Exists($path) -and [IO.File]::GetAttributes($path).HasFlag([IO.FileAttributes]::ReparsePoint); $links++) {
            if ($links -gt 63) { throw "cannot write '$path': it is one of a circle of links" }
            $link = Get-Item -LiteralPath $path -Force
            if ($link.LinkType -ne 'SymbolicLink') { break }
            $path = [IO.Path]::Combine($link.DirectoryName, @($link.Target)[0])
        }
        $folder = [IO.Path]::GetDirectoryName($path)
        if (-not [IO.Directory]::Exists($folder)) { throw "Destination directory '$folder' does not exist" }
        $scratch = [IO.Path]::Combine($folder, ".fettle-$([IO.Path]::GetRandomFileName())")
        $wasThere = [IO.File]::Exists($path)
        try {
            Copy-Part $received $scratch $path $file
            if ($wasThere) { Move-Over $scratch $path } else { [IO.File]::Move($scratch, $path) }
        }
        catch { throw "cannot write '$path': $($_.Exception.GetBaseException().Message)" }
        finally {
            $isOnlyCopy = $wasThere -and -not [IO.File]::Exists($path)
            if (-not $isOnlyCopy -and [IO.File]::Exists($scratch)) { [IO.File]::Delete($scratch) }
        }
    }
}
finally { $received.Dispose() }
