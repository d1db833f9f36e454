/* The subcommands. Each gets the arguments from its own name on, and returns an enum exit_code. */
#pragma once

int doctor_command(int argc, char **argv);
int forward_command(int argc, char **argv);
int keygen_command(int argc, char **argv);
int memory_command(int argc, char **argv);
int node_command(int argc, char **argv);
int perf_command(int argc, char **argv);
int ping_command(int argc, char **argv);
int run_command(int argc, char **argv);
int sim_command(int argc, char **argv);
int stat_command(int argc, char **argv);
int top_command(int argc, char **argv);
int trace_command(int argc, char **argv);
