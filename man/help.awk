# Turns a subcommand's --help into the sections of its manual page.

BEGIN {
    if (!part) {
        part = "usage"
        emit("# SYNOPSIS\n")
    }
}

part == "usage" && /^$/ { part = "description"; emit("\n# DESCRIPTION\n"); next }
part == "usage" { literal(substr($0, length("Usage: ") + 1)); next }

/^Flags:$/ { part = "flags"; emit("# FLAGS"); next }
part == "flags" && /^Options/ { emit("# TRANSPORT OPTIONS\n\n" plain($0)); next }

part == "flags" && match($0, /^  --[^ ]+( [^ ]+)?/) {
    help = substr($0, RLENGTH + 1)
    takes_argument = split(substr($0, 1, RLENGTH), words, " ") == 2
    emit("\n*" $1 "*" (takes_argument ? " _" plain($2) "_" : ""))
    $0 = help
}
part == "flags" && sub(/^ +/, "") { emit("\t" plain($0)); next }

/^ / { literal($0); next }
{ emit(plain($0)) }
