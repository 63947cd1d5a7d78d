# Says what is at each path: "missing", "folder", "file", or the SHA-1 of a file that has the expected size.
param($given)

$root = Expand-Path $given.root
$sha1 = [Security.Cryptography.SHA1]::Create()
foreach ($entry in $given.entries) {
    $path = if ($entry.name) { [IO.Path]::Combine($root, $entry.name.Replace([char]'/', [IO.Path]::DirectorySeparatorChar)) } else { $root }
    if ([IO.Directory]::Exists($path)) { 'folder'; continue }
    if (-not [IO.File]::Exists($path)) { 'missing'; continue }
    if ($null -eq $entry.size) { 'file'; continue }
    $stream = [IO.File]::Open($path, 'Open', 'Read', 'ReadWrite, Delete')
    try {
        if ($stream.Length -eq $entry.size) { [BitConverter]::ToString($sha1.ComputeHash($stream)).Replace('-', '').ToLowerInvariant() }
        else { 'file' }
    }
    finally { $stream.Dispose() }
}
