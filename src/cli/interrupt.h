/* SIGINT and SIGTERM as a request to finish. A second one ends the process at once. */
#pragma once

#include <stdbool.h>

void interrupt_catch(void);
bool interrupt_requested(void);
