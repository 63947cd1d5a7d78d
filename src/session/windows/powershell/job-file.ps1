# Reads, writes or erases the file of an async job. Gives its path and, if it was there, what it held.
param($given)

$path = [IO.Path]::Combine((Expand-Path $given.folder), $given.id)
$path
if ($given.text) { $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($path)) }
elseif (-not [IO.File]::Exists($path)) { return }

# The job and those who ask after it take turns, so none sees half a result.
$stream = $null
for ($attempt = 1; -not $stream; $attempt++) {
    try { $stream = [IO.File]::Open($path, 'OpenOrCreate', 'ReadWrite', 'None') }
    catch [IO.IOException] {
        if ($attempt -ge 200) { throw }
        Start-Sleep -Milliseconds 50
    }
}
try {
    if ($given.text) {
        $bytes = $utf8.GetBytes($given.text)
        $stream.SetLength(0)
        $stream.Write($bytes, 0, $bytes.Length)
    }
    else { [IO.StreamReader]::new($stream).ReadToEnd() }
}
finally { $stream.Dispose() }
if ($given.erases) { [IO.File]::Delete($path) }
