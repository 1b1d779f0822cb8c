#!/bin/sh
# Cline expects JSON even when lore has nothing to say, or is not installed.
reply=$(lore hook 2>/dev/null) && [ -n "$reply" ] || reply='{"cancel": false}'
printf '%s\n' "$reply"
