/* The one table of counters. Their names are public, and appear in JSON. */
#pragma once

#include <stdint.h>

#define COUNTER_TABLE(X)                                                                        \
    X(messages_sent, "Sends that succeeded")                                                    \
    X(messages_received, "Receives that completed with a message")                              \
    X(message_bytes_sent, "Bytes of the sends that succeeded")                                  \
    X(message_bytes_received, "Bytes written to receive buffers")                               \
    X(messages_unexpected, "Messages that arrived before their receive")                        \
    X(remote_operations, "Our writes, reads and atomics that succeeded")                        \
    X(remote_bytes, "Bytes that they wrote, read or updated")                                   \
    X(region_accesses, "Peers' writes, reads and atomics that took effect here")                \
    X(region_refusals, "Those refused for their key, right, range or alignment")                \
    X(operations_failed, "Operations that completed with an error")                             \
    X(shared_memory_bytes_sent, "Payload bytes sent through shared memory")                     \
    X(shared_memory_bytes_received, "Payload bytes received through shared memory")             \
    X(packets_sent, "UDP datagrams sent")                                                       \
    X(packets_received, "UDP datagrams received")                                               \
    X(wire_bytes_sent, "UDP payload bytes sent, with headers, resends and acknowledgements")    \
    X(wire_bytes_received, "UDP payload bytes received")                                        \
    X(bursts_sent, "Runs of packets handed to the kernel together")                             \
    X(packets_lost, "Sent packets that did not arrive, wherever they were dropped")             \
    X(packets_resent, "Packets that carried bytes a second time")                               \
    X(packets_resent_needlessly, "Packets whose bytes the peer reports it already had")         \
    X(packets_marked, "Sent packets that the peer reports were marked by ECN")                  \
    X(socket_drops, "Datagrams, or merged runs of them, that our own full socket dropped")      \
    X(peer_socket_drops, "Datagrams, or merged runs of them, that peers' full sockets dropped") \
    X(send_errors, "Packets that the kernel refused to send")                                   \
    X(offload_refusals, "Times that the kernel or the device refused segmentation offload")     \
    X(tail_probes, "Probes sent because acknowledgements stopped")                              \
    X(path_probes, "Probes of a failed path, or for a larger packet size")                      \
    X(paths_failed, "Times that a path was left")                                               \
    X(paths_recovered, "Times that a failed path was taken back")                               \
    X(stalls, "Times that this process was found to have stood still")                          \
    X(naps, "Times that a spinning poll slept because the machine was short of processors")     \
    X(credit_waits, "Times that a send waited for the peer to free memory")                     \
    X(connections_opened, "Handshakes completed")                                               \
    X(connections_failed, "Connections that ended other than by an orderly close")              \
    X(connections_refused, "Handshakes that we refused")                                        \
    X(handshakes_wrong_key, "Handshakes that failed for a wrong or missing key")                \
    X(handshakes_over_rate, "Handshakes left unanswered because of handshake-rate")             \
    X(rekeys, "Times that a connection moved on to a new key for sending")                      \
    X(dropped_malformed, "Received packets that were cut short or made no sense")               \
    X(dropped_corrupt, "Received packets with a wrong checksum")                                \
    X(dropped_forged, "Received packets that failed authentication")                            \
    X(dropped_bad_token, "Received packets whose route had no token of a tenant")               \
    X(dropped_stale, "Received packets of no current connection or handshake")                  \
    X(dropped_duplicate, "Received packets with nothing new in them")                           \
    X(dropped_no_room, "Received packets left for a resend, for lack of memory")

struct counters {
#define COUNTER_FIELD(name, help) uint64_t name;
    COUNTER_TABLE(COUNTER_FIELD)
#undef COUNTER_FIELD
};
