#include "cli/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { PAGE_COLUMNS = 100 };

/* The bytes of the character that starts here, or 0 if none does. The limits on the second byte
 * rule out overlong forms, surrogates and all above U+10FFFF (RFC 3629). */
static size_t character_bytes(const uint8_t *at)
{
    if (at[0] < 0x80)
        return 1;
    uint8_t least = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    uint8_t most = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    if (at[0] < 0xc2 || at[0] > 0xf4 || at[1] < least || at[1] > most)
        return 0;
    size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    for (size_t index = 2; index < length; index++)
        if ((at[index] & 0xc0) != 0x80)
            return 0;
    return length;
}

void text_make_utf8(char *text)
{
    for (size_t length; *text; text += length ? length : 1)
        if (!(length = character_bytes((const uint8_t *)text)))
            *text = '?';
}

/* A terminal also obeys the controls from U+0080 to U+009F. */
void text_make_printable(char *text)
{
    text_make_utf8(text);
    uint8_t *to = (uint8_t *)text;
    for (const uint8_t *from = to; *from; from++) {
        bool is_wide_control = from[0] == 0xc2 && from[1] < 0xa0;
        *to++ = *from < ' ' || *from == 0x7f || is_wide_control ? '?' : *from;
        from += is_wide_control;
    }
    *to = '\0';
}

void text_print_wrapped(int column, int indent, const char *text)
{
    while (*text) {
        int word = (int)strcspn(text, " ");
        if (column > indent && column + 1 + word > PAGE_COLUMNS) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column < indent ? indent - column : 1, "", word, text);
        text += word + strspn(text + word, " ");
    }
    putchar('\n');
}
