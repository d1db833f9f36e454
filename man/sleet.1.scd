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

Sizes, times and rates take units, as in *64k*, *1.5MiB*, *200ms* and *10gbit*. The sizes *k* and
*KiB* are 1,024 bytes, and *KB* is 1,000. A bare time is in seconds, and a rate is in bits a second.

# ENVIRONMENT

Each option of the transport has a *SLEET\_* variable, which every program that uses Sleet reads. A
flag comes before its variable. *libsleet*(3) lists them.

# EXIT STATUS

@exit_status

# FILES

_share/doc/sleet/README.md_
	Under the prefix of the installation, such as _/usr_: the start of the full manual.

# SEE ALSO

*libsleet*(3), *sleet-node.conf*(5)
