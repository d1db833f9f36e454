/* Text on its way out. Paths, names and peers' words may hold any bytes, and must neither steer a
 * terminal nor spoil a line of JSON. */
#pragma once

/* Replaces each byte that is not part of a UTF-8 character with '?'. */
void text_make_utf8(char *text);

/* The same, and each control character too. */
void text_make_printable(char *text);

/* Goes on with a line of standard output that has reached `column`, and ends it. The words start at
 * `indent`, and wrap to there. */
void text_print_wrapped(int column, int indent, const char *text);
