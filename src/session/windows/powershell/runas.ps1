# Starts a PowerShell as another user, with the user's Ansible.Become, and from then on only passes bytes to and fro.
# The reply to this request comes from that PowerShell.
param($given)

Add-Utility $given.csharp
$logOn = {
    param($given, $commandLine)
    # No password is not the same as an empty one.
    $password = if ($null -eq $given.password) { [NullString]::Value } else { $given.password }
    [Ansible.Become.BecomeUtil]::CreateProcessAsUser($given.user, $password, $given.flags, $given.type, '', $commandLine, $env:SystemRoot, $null, [string]$given.input)
}
$program = [Diagnostics.Process]::GetCurrentProcess().MainModule.FileName
$launcher = [PowerShell]::Create().AddScript($logOn).AddArgument($given).AddArgument("`"$program`" $($given.arguments)")
$launch = $launcher.BeginInvoke()

# With "Identification" the other user cannot act as this one.
$pipe = [IO.Pipes.NamedPipeClientStream]::new('.', $given.name, 'InOut', 'Asynchronous', 'Identification')
while (-not $pipe.IsConnected) {
    if ($launch.AsyncWaitHandle.WaitOne(50)) {
        $result = $launcher.EndInvoke($launch)
        foreach ($record in $launcher.Streams.Error) { throw $record }
        throw "PowerShell ended with exit code $($result[0].ExitCode): $($result[0].StandardError)"
    }
    try { $pipe.Connect(1) } catch [TimeoutException] { continue }
}

$null = [Threading.Tasks.Task]::WaitAny(@($session.Reader.BaseStream.CopyToAsync($pipe), $pipe.CopyToAsync($session.Output)))
$pipe.Dispose()
# Until then the user's profile is loaded.
$null = $launch.AsyncWaitHandle.WaitOne(10000)
[Environment]::Exit(0)
