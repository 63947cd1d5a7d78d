# Makes folders, and replaces files with those that follow the request, one after the other. Gives the names of backups.
param($given)

$root = Expand-Path $given.root
function Get-FullPath([string]$name) {
    if ($name) { [IO.Path]::Combine($root, $name.Replace([char]'/', [IO.Path]::DirectorySeparatorChar)) } else { $root }
}

# In Windows PowerShell the new file has the old one's permissions from the start.
function Open-Scratch([string]$scratch, [string]$path) {
    if ($PSVersionTable.PSEdition -ne 'Desktop' -or -not [IO.File]::Exists($path)) { return [IO.File]::Open($scratch, 'CreateNew', 'Write', 'None') }
    $rights = [Security.AccessControl.FileSystemRights]::Write
    [IO.FileStream]::new($scratch, 'CreateNew', $rights, 'None', 4096, 'None', [IO.File]::GetAccessControl($path, 'Access'))
}

function Copy-Part($received, [string]$scratch, [string]$path, $file) {
    $sha1 = [Security.Cryptography.SHA1]::Create()
    $stream = Open-Scratch $scratch $path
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

# Replace keeps the old file's permissions, attributes and time of creation, but refuses one that is read-only.
function Move-Over([string]$scratch, [string]$path) {
    if (-not [IO.File]::Exists($path)) { return [IO.File]::Move($scratch, $path) }
    $isReadOnly = [IO.FileInfo]::new($path).IsReadOnly
    if ($isReadOnly) { [IO.FileInfo]::new($path).IsReadOnly = $false }
    try {
        if ($given.backup) {
            $backup = "$path.$PID.$([DateTime]::Now.ToString('yyyyMMdd-HHmmss', [cultureinfo]::InvariantCulture))"
            for ($ending = '.bak'; [IO.File]::Exists($backup + $ending); $ending = "-1$ending") { }
            [IO.File]::Copy($path, $backup + $ending)
            $backup + $ending
        }
        [IO.File]::Replace($scratch, $path, [NullString]::Value, $true)
    }
    finally { if ($isReadOnly) { [IO.FileInfo]::new($path).IsReadOnly = $true } }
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
        try {
            Copy-Part $received $scratch $path $file
            Move-Over $scratch $path
        }
        catch {
            # If Replace fails half-way, the new file is the only one.
            if ([IO.File]::Exists($path) -or $_.Exception.GetBaseException().HResult -ne 0x80070498) { [IO.File]::Delete($scratch) }
            else { [IO.File]::Move($scratch, $path) }
            throw "cannot write '$path': $($_.Exception.GetBaseException().Message)"
        }
    }
}
finally { $received.Dispose() }
