# NAME

sleet-node.conf - a Sleet node's tenants, services, bindings and functions

# SYNOPSIS

*sleet node --config* _FILE_

# DESCRIPTION

A node reads this file when it starts, and again at SIGHUP. An example:

@section docs/node.md The configuration file

# POLICY

@section docs/node.md Where a tenant may go

# FUNCTIONS

@section docs/node.md Functions

# THE SERVICE

@section docs/install.md The node as a service

# SEE ALSO

*sleet*(1), *sleet-keygen*(1), *sleet-node*(1)
