#include "cli/doctor/findings.h"

#include <arpa/inet.h>
#include <stdarg.h>
#include <stdio.h>

#include "cli/failure.h"
#include "cli/json_line.h"
#include "cli/text.h"

enum { TEXT_BYTES = 2048, TEXT_COLUMN = 20 };

static const char *const level_names[LEVELS] = {"ok", "warning", "problem"};

static void print_finding(struct findings *findings, enum level level, char *text)
{
    char *remedy = level == LEVEL_OK ? NULL : strrchr(text, '\n');
    if (remedy) {
        *remedy++ = '\0';
        text_make_printable(remedy);
    }
    text_make_printable(text);
    findings->counts[level]++;
    if (findings->json) {
        json_t *line = json_pack("{ss ss ss ss ss?}", "type", "finding", "check", findings->check,
                                 "level", level_names[level], "finding", text, "remedy", remedy);
        json_object_update(line, findings->figures);
        json_line_print(line);
    } else {
        text_print_wrapped(printf("%-8s %s", level_names[level], findings->check), TEXT_COLUMN,
                           text);
        if (remedy)
            text_print_wrapped(printf("%-8s %s", "", "  remedy:"), TEXT_COLUMN, remedy);
    }
    json_decref(findings->figures);
    findings->figures = NULL;
}

void found_well(struct findings *findings, const char *format, ...)
{
    char text[TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_finding(findings, LEVEL_OK, text);
}

void found_fault(struct findings *findings, enum level level, const char *format, ...)
{
    char text[TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    print_finding(findings, level, text);
}

int findings_conclude(const struct findings *findings)
{
    unsigned warnings = findings->counts[LEVEL_WARNING], problems = findings->counts[LEVEL_PROBLEM];
    if (findings->json)
        json_line_print(json_pack("{ss si si}", "type", "summary", "warnings", (int)warnings,
                                  "problems", (int)problems));
    else
        printf("\n%u problem%s, %u warning%s\n", problems, problems == 1 ? "" : "s", warnings,
               warnings == 1 ? "" : "s");
    return problems ? EXIT_FAILED : EXIT_OK;
}

struct address_text address_text(const struct address *address)
{
    struct address_text result;
    address_format(address, result.text);
    return result;
}

struct address_text host_text(const struct host *host)
{
    struct address_text result;
    bool ipv4 = host_is_ipv4(host);
    inet_ntop(ipv4 ? AF_INET : AF_INET6, host->bytes + (ipv4 ? HOST_BYTES - IPV4_BYTES : 0),
              result.text, sizeof result.text);
    return result;
}
