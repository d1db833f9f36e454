# Completion for sleet(1). It asks the command's own --help what there is.
# shellcheck shell=bash

_sleet_offer() { # WORD KIND, which is an option of compgen
  mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "${@:2}" -- "$1")
}

_sleet_offer_files() { # WORD
  compopt -o filenames 2>/dev/null
  _sleet_offer "$1" -f
}

# Prints what a flag takes, such as FILE or on|off; nothing for a switch.
_sleet_argument_of() { # HELP FLAG
  awk -v start="  $2 " 'index($0, start) == 1 && substr($0, length(start) + 1, 1) != " " {
    print $2; exit }' <<<"$1"
}

_sleet_complete_value() { # WORD ARGUMENT
  case $2 in
    *FILE* | *PATH*) _sleet_offer_files "$1" ;;
    *'|'*) _sleet_offer "$1" -W "$(tr '|' '\n' <<<"$2" | grep '^[a-z0-9-]*$')" ;;
  esac
}

# The usage lines tell what may follow a subcommand: words of its own, or a COMMAND.
_sleet_complete_operand() { # WORD HELP OPERANDS_BEFORE
  local usage verbs
  usage=$(sed '/^$/q' <<<"$2")
  verbs=$(sed -nE 's/^(Usage:)? +sleet [a-z]+ ([a-z][a-z|-]*).*/\2/p' <<<"$usage" | tr '|' ' ')
  if (($3 == 0)) && [[ $verbs ]]; then
    _sleet_offer "$1" -W "$verbs"
  elif (($3 == 0)) && [[ $usage == *COMMAND* && $1 != */* ]]; then
    _sleet_offer "$1" -c
  elif (($3 == 0)) && [[ $usage =~ HOST|PEER ]]; then
    _sleet_offer "$1" -A hostname
  elif [[ $usage =~ FILE|COMMAND ]]; then
    _sleet_offer_files "$1"
  fi
}

_sleet() {
  local sleet=${COMP_WORDS[0]/#\~/$HOME} word=$2 help argument='' operands=0 index
  COMPREPLY=()
  if ((COMP_CWORD == 1)) || [[ $COMP_CWORD == 2 && ${COMP_WORDS[1]} == help ]]; then
    _sleet_offer "$word" -W "--help --version $("$sleet" --help 2>/dev/null |
      sed -nE 's/^  ([a-z]+) .*/\1/p')"
    return
  fi
  help=$("$sleet" "${COMP_WORDS[1]}" --help 2>/dev/null) || return

  # bash makes three words of --flag=value.
  for ((index = 2; index < COMP_CWORD; index++)); do
    case ${COMP_WORDS[index]} in
      =) ;;
      -*) argument=$(_sleet_argument_of "$help" "${COMP_WORDS[index]}") ;;
      *) if [[ $argument ]]; then argument=''; else operands=$((operands + 1)); fi ;;
    esac
  done

  if ((operands > 0)) && [[ ${help%%$'\n'*} == *COMMAND* ]]; then
    _sleet_offer_files "$word" # the flags from here on are that command's
  elif [[ $argument ]]; then
    _sleet_complete_value "$word" "$argument"
  elif [[ $word == -* ]]; then
    _sleet_offer "$word" -W "$(sed -nE 's/^  (--[a-z0-9-]+)( .*)?$/\1/p' <<<"$help")"
  else
    _sleet_complete_operand "$word" "$help" "$operands"
  fi
}

complete -F _sleet sleet
