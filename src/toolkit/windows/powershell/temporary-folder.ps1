# Makes or removes a folder in the host's folder for temporary files. Gives its path.
param($given)

$path = [IO.Path]::Combine((Expand-Path $given.parent), $given.name)
if ($given.removes) { Remove-Item -LiteralPath $path -Recurse -Force -ErrorAction SilentlyContinue }
else { $null = [IO.Directory]::CreateDirectory($path) }
$path
