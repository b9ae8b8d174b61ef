# Bash completion for kiln and kiln-device. Commands and options come from the program's own help.
_kiln() {
  local program=$1 word=$2 previous=$3 choices=""
  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -n 's/^  \(-. \[ \)\?\(--[a-z-]*\).*/\2/p')
  elif [[ $previous == --target || $previous == -t ]]; then
    local tables
    tables=$(dirname "$(realpath "$(command -v "$program")")")/../share/kiln/targets
    choices="local ptx $(basename -a -s .toml "$tables"/{sm_,gfx}*.toml)"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _kiln kiln kiln-device
