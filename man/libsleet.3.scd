# NAME

libsleet - reliable messages and remote memory over every path of an IP network

# SYNOPSIS

*#include <sleet/sleet.h>*

*cc* _program.c_ *$(pkg-config --cflags --libs sleet)*

# DESCRIPTION

A program opens an _endpoint_, adds _peers_ by address or by name, posts operations, and reads one
_completion_ for each. A helper thread does the work whenever the program does not poll.

Each function's contract stands beside it in its header.

# HEADERS

@headers

# OPTIONS

An option is set by *sleet_options_set*(), under its name without the dashes, or else by its
variable. The defaults shown are those of *sleet-perf*(1).

@options

# SEE ALSO

*sleet*(1), and _share/doc/sleet/docs/api.md_ and _share/doc/sleet/examples_ under the prefix of
the installation.
