# Starts a PowerShell that outlives the connection, and hands it its input through a pipe.
param($given)

$pipe = & (Get-Block $given.pipe) $given.name $sid
try {
    $program = [Diagnostics.Process]::GetCurrentProcess().MainModule.FileName
    if ($onWindows) {
        # sshd and WinRM end all that a command has started. What WMI starts is not among that.
        $arguments = @{ CommandLine = "`"$program`" $($given.arguments)"; CurrentDirectory = [Environment]::CurrentDirectory }
        $outcome = Invoke-CimMethod -ClassName Win32_Process -MethodName Create -Arguments $arguments
        if ($outcome.ReturnValue) { throw "the job could not be started: Win32_Process.Create gave $($outcome.ReturnValue)" }
    }
    else {
        $start = [Diagnostics.ProcessStartInfo]::new($program, $given.arguments)
        $start.RedirectStandardOutput = $start.RedirectStandardError = $true
        $null = [Diagnostics.Process]::Start($start)
    }
    if (-not $pipe.WaitForConnectionAsync().Wait(60000)) { throw 'the job did not start within 60 seconds' }
    $bytes = $utf8.GetBytes($given.input)
    $pipe.Write($bytes, 0, $bytes.Length)
    $replies = [IO.StreamReader]::new($pipe)
    do {
        $reply = $replies.ReadLine()
        if ($null -eq $reply) { throw 'the job ended before it had started its module' }
    } until ($reply.EndsWith(' started'))
}
finally { $pipe.Dispose() }
