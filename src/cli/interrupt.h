/* SIGINT and SIGTERM as a request to finish. A second one ends the process at once. */
#pragma once

#include <stdbool.h>

void interrupt_catch(void);
bool interrupt_requested(void);

/* The same for a server, which also goes on serving when whoever read its output has gone. */
void interrupt_catch_as_server(void);

/* SIGHUP as a request to read settings again. Taking a request clears it. */
void interrupt_catch_hangup(void);
bool interrupt_take_hangup(void);
