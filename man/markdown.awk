# Turns a Markdown page, from this `heading` to the next, into scdoc's format. A table
# becomes a list, which suits a narrow terminal better.

function inline(text,    label) {
    while (match(text, /\[[^]]*\]\([^)]*\)/)) {
        label = substr(text, RSTART + 1, RLENGTH)
        sub(/\]\(.*/, "", label)
        text = substr(text, 1, RSTART - 1) label substr(text, RSTART + RLENGTH)
    }
    gsub(/\*\*/, "", text)
    gsub(/`/, "\001", text)
    text = plain(text)
    gsub(/\001/, "*", text)
    return text
}

# A row is named by its first cell, or by the one above if that is empty, and by its setting.
function row(    cells, count, column, term, text) {
    count = split($0, cells, / *\| */) - 1
    term = subject = cells[2] == "" ? subject : cells[2]
    for (column = 3; column <= count; column++) {
        if (titles[column] == "Setting")
            term = term " " cells[column]
        else
            text = text (text ? "++\n" : "\n\t") \
                inline((titles[column] == "Meaning" ? "" : titles[column] ": ") cells[column])
    }
    emit(inline(term) text "\n")
}

!fenced && /^#/ { inside = $0 == "## " heading; found += inside; next }
!inside { next }
/^```/ { fenced = !fenced; next }
fenced { literal($0); next }
/^\|/ && ++table_line == 1 { split($0, titles, / *\| */) }
/^\|/ { if (table_line > 2) row(); next }
{ table_line = 0 }
sub(/^- /, "") { emit("- " inline($0)); next }
sub(/^ +/, "") { emit("  " inline($0)); next }
{ emit(inline($0)) }

END {
    if (!found) {
        print FILENAME " has no section '" heading "'" >"/dev/stderr"
        exit 1
    }
}
