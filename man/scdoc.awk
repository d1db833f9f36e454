# What the converters to scdoc's format share.

# Text that scdoc must not take for markup.
function plain(text) {
    gsub(/[\\*_]/, "\\\\&", text)
    sub(/\+\+$/, "+\\+", text)
    # scdoc would leave a quote where roff takes it for a request, so empty bold text goes first.
    sub(/^'/, "**'", text)
    return text ~ /^[-#.|\[\];`]/ ? "\\" text : text
}

function literal(text) {
    if (!in_literal)
        print "```"
    in_literal = 1
    gsub(/\\/, "&&", text)
    print text
}

function end_literal() {
    if (in_literal)
        print "```"
    in_literal = 0
}

function emit(text) {
    end_literal()
    print text
}

END { end_literal() }
