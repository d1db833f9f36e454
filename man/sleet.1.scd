# NAME

sleet - RDMA for any IP network

# SYNOPSIS

*sleet* _COMMAND_ [_FLAG_...]++
*sleet* [_COMMAND_] *--help*++
*sleet* *--version*

# DESCRIPTION

Sleet carries reliable messages and remote-memory operations over every path of a network at once,
on plain UDP and without root. MPI programs use it through libfabric, C programs through
*libsleet*(3), and TCP programs through *sleet-forward*(1).

# COMMANDS

@commands

# VALUES

@section docs/command.md Values

# OUTPUT

@section docs/command.md Output

# ENVIRONMENT

Each option of the transport has a *SLEET\_* variable, which every program that uses Sleet reads. A
flag comes before its variable. *libsleet*(3) lists them.

# EXIT STATUS

@section docs/command.md Exit status

# FILES

_share/doc/sleet/README.md_
	Under the prefix of the installation, such as _/usr_: the start of the full manual.

# SEE ALSO

*libsleet*(3), *sleet-node.conf*(5)
