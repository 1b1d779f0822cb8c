# Cline expects JSON even when lore has nothing to say, or is not installed.
$reply = $null
try {
    $OutputEncoding = New-Object System.Text.UTF8Encoding $false
    [Console]::InputEncoding = [Console]::OutputEncoding = $OutputEncoding
} catch {}
try {
    $reply = [Console]::In.ReadToEnd() | lore hook 2>$null
    if ($LASTEXITCODE -ne 0) { $reply = $null }
} catch {}
if ($reply) { $reply } else { '{"cancel": false}' }
exit 0
