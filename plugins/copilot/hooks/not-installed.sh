# Written by `make docs` from tools/not-installed.sh.in.
# The plugin runs this when a conversation starts and `lore` is not on the PATH.
event=$(tr -d '\r\n')

# Prints the JSON string that follows the key, which may be the first of a list.
field() {
  printf '%s\n' "$event" |
    sed -nE 's/.*"'"$1"'" *:[[ ]*"(([^"\\]|\\.)*)".*/\1/p' | sed -E 's/\\(.)/\1/g'
}

# These starts continue work in which it was already said.
case $(field source) in resume | compact | clear | fork) exit 0 ;; esac

# A plugin's hook may be started in the plugin's folder, so the event has to name the project.
project=$(field cwd)
[ -d "$project" ] || project=$(field workspace_roots)
git -C "$project" rev-parse --show-toplevel >/dev/null 2>&1 || exit 0
[ "$(git -C "$project" config --type=bool lore.enabled 2>/dev/null)" = false ] && exit 0

# Some agents keep the whole repository, and others copy only the plugin's folder.
how='`pipx install .` in a clone of the repository that the plugin came from'
checkout=$(CDPATH= cd "$(dirname "$0")/../../.." 2>/dev/null && pwd)
if [ -f "$checkout/pyproject.toml" ] && [ -d "$checkout/src/lore" ]; then
  quoted=$(printf '%s\n' "$checkout" | sed -e "s/'/'\\\\''/g" -e 's/[\\"]/\\&/g')
  how="\`pipx install '$quoted'\`"
fi
notice="The lore plugin does nothing yet, because the lore command is not on the PATH."
notice="$notice To install it, run $how, and then restart the agent."
printf '{"systemMessage": "%s", "additionalContext": "%s"}\n' "$notice" "$notice"
