# Gives a file's size, its SHA-1 if that is asked for, and up to $given.most bytes from $given.offset.
param($given)

$path = Expand-Path $given.path
if ([IO.Directory]::Exists($path)) { return 'folder' }
if (-not [IO.File]::Exists($path)) { return 'missing' }
try { $stream = [IO.File]::Open($path, 'Open', 'Read', 'ReadWrite, Delete') }
catch { return 'unreadable' }
try {
    $stream.Length
    if (-not $given.wantsChecksum) { '' }
    else { [BitConverter]::ToString([Security.Cryptography.SHA1]::Create().ComputeHash($stream)).Replace('-', '').ToLowerInvariant() }
    $stream.Position = $given.offset
    , [IO.BinaryReader]::new($stream).ReadBytes($given.most)
}
finally { $stream.Dispose() }
