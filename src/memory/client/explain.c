/* Why a chain or a request failed, in one line: where, the cause, and the next step. */
#include "memory/client/client.h"

#include "base/error.h"
#include "endpoint/endpoint.h"

#include <stdio.h>

/* For the statuses that mean something more exact on a memory node. */
static const char *cause_of(int status)
{
    switch (status) {
    case SLEET_ERROR_NO_REGION:
        return "no such region; it was freed, is another tenant's, or ended with a restart of a "
               "node that has no --memory-file";
    case SLEET_ERROR_NOT_FOUND:
        return "no region has that name";
    case SLEET_ERROR_EXISTS:
        return "another region has that name";
    case SLEET_ERROR_QUOTA:
        return "the quota is full; free a region, or raise the node's --quota or --memory";
    case SLEET_ERROR_INSTRUCTION:
        return "unknown instruction; check its function and type, or load its plug-in there";
    case SLEET_ERROR_FORGOTTEN:
        return "a node restarted or lost its record of the chain, outcome unknown";
    case SLEET_ERROR_DENIED:
        return "the sending node's rules do not allow that address; see its 'allow' setting";
    case SLEET_ERROR_UNSUPPORTED:
        return "it does not answer as a memory node; start it with --memory";
    case SLEET_ERROR_TRUNCATED:
        return "the output needs more room";
    case SLEET_ERROR_PEER_RESET:
        return "the node died, restarted or dropped the connection, outcome unknown";
    case SLEET_ERROR_PEER_CLOSED:
        return "the node was stopped, outcome unknown";
    case SLEET_ERROR_SYSTEM:
        return "the node's disk failed; see its log";
    default:
        return NULL;
    }
}

static const char *cause_in_request(enum verb verb, int status)
{
    if (verb == VERB_ALLOCATE && status == SLEET_ERROR_LIMIT)
        return "the tenant has too many regions there; free some";
    if (verb == VERB_REPLACE && status == SLEET_ERROR_EXISTS)
        return "the region to be replaced does not have that name";
    if (verb == VERB_FREE && status == SLEET_ERROR_NOT_FOUND)
        return "the region does not have that name";
    return cause_of(status);
}

static const char *cause_in_step(int status, bool has_sender)
{
    switch (status) {
    case SLEET_ERROR_ADDRESS:
        return has_sender ? "the sender does not find that node there; the client and every node "
                            "must reach it at the same address"
                          : NULL;
    case SLEET_ERROR_INVALID:
        return "invalid step; check its operands, that the payload has its length, and that the "
               "ranges of a long chain do not overlap";
    case SLEET_ERROR_LIMIT:
        return "past a limit on a payload, on a step's length, or on what a node holds";
    case SLEET_ERROR_MISALIGNED:
        return "the offset or the length is not a multiple of the element's size";
    default:
        return cause_of(status);
    }
}

static int explain(const char *place, const char *cause, int status, struct sleet_error *error)
{
    const char *next_step = cause ? NULL : status_next_step(status);
    return error_set(error, status, "%s: %s%s%s", place, cause ? cause : sleet_status_text(status),
                     next_step ? "; " : "", next_step ? next_step : "");
}

static const char *name_of(const struct sleet_step *step)
{
    static const char *const NAMES[] = {[SLEET_STEP_READ] = "read",
                                        [SLEET_STEP_WRITE] = "write",
                                        [SLEET_STEP_FILL] = "fill",
                                        [SLEET_STEP_COMPARE_SWAP] = "compare-and-swap",
                                        [SLEET_STEP_FETCH_ADD] = "fetch-and-add",
                                        [SLEET_STEP_HASH] = "hash",
                                        [SLEET_STEP_REDUCE] = "reduce",
                                        [SLEET_STEP_UPDATE] = "update"};
    if (step->instruction == SLEET_STEP_PLUGIN)
        return step->plugin ? step->plugin : "a plug-in";
    bool is_known = step->instruction && step->instruction < ARRAY_LENGTH(NAMES);
    return is_known ? NAMES[step->instruction] : "an instruction";
}

static const char *format_node(const struct sleet_name *node, char text[ADDRESS_TEXT_BYTES])
{
    return node && sleet_name_format(node, text) == SLEET_OK ? text : "no node";
}

int explain_chain(const struct sleet_chain *chain, struct ending ending, struct sleet_error *error)
{
    const struct sleet_step *step = &chain->steps[ending.step];
    char node[ADDRESS_TEXT_BYTES];
    char sender[ADDRESS_TEXT_BYTES];
    char number[32] = "";
    char place[SLEET_REASON_BYTES];
    bool has_sender = ending.on_the_way && ending.step;
    if (chain->step_count > 1)
        snprintf(number, sizeof number, "step %u, ", ending.step);
    snprintf(place, sizeof place, "%s%.40s on %s%s%s", number, name_of(step),
             format_node(step->region ? &step->region->node : NULL, node),
             has_sender ? ", sent from " : "",
             has_sender ? format_node(&step[-1].region->node, sender) : "");
    return explain(place, cause_in_step(ending.status, has_sender), ending.status, error);
}

int explain_request(enum verb verb, const char *action, const char *name,
                    const struct sleet_name *node, int status, struct sleet_error *error)
{
    char address[ADDRESS_TEXT_BYTES];
    char place[SLEET_REASON_BYTES];
    if (name)
        snprintf(place, sizeof place, "%s '%.60s' on %s", action, name, format_node(node, address));
    else
        snprintf(place, sizeof place, "%s on %s", action, format_node(node, address));
    return explain(place, cause_in_request(verb, status), status, error);
}
