# Turns each public header into its opening comment and a list of its functions.

FNR == 1 {
    name = FILENAME
    sub(/.*\//, "", name)
    emit("\n## sleet/" name "\n")
    in_comment = 1
}

in_comment {
    if (sub(/ *\*\/$/, "")) {
        in_comment = 0
        ending = "\n"
    } else
        ending = ""
    sub(/^[\/ ]\* ?/, "")
    if (/^ /)
        literal($0)
    else
        emit(plain($0) ending)
    next
}

/^[a-z].*sleet_[a-z0-9_]+\(/ { in_function = 1 }
in_function { literal($0) }
/;/ { in_function = 0 }
