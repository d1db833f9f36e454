#include "io/receipt.h"

#include "io/file_limit.h"
#include "io/resolve.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Nothing answers a receipt, so it is sent often enough to survive loss. */
enum { COPIES = 4, MOST_DATAGRAMS_READ = 4096 };

static int open_socket(const struct address *address, union socket_address *kernel_form,
                       socklen_t *size)
{
    int family = host_is_ipv4(&address->host) ? AF_INET : AF_INET6;
    *size = socket_address_from(kernel_form, family, address);
    return socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

/* Leaves the port that it got in `address`. */
static int listen_on(struct address *address)
{
    union socket_address local;
    socklen_t size;
    int descriptor = open_socket(address, &local, &size);
    if (descriptor >= 0 && bind(descriptor, &local.any, size) == 0 &&
        getsockname(descriptor, &local.any, &size) == 0)
        address->port = socket_address_read(&local.any).port;
    return descriptor;
}

bool receipt_expect(struct receipt *receipt, const struct host *host)
{
    *receipt = (struct receipt){.file = -1, .socket = -1};
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        return false;
    (void)snprintf(receipt->token, sizeof receipt->token, "%016" PRIx64, random);
    const char *folder = getenv("TMPDIR");
    (void)snprintf(receipt->path, sizeof receipt->path, "%s/sleet-run-XXXXXX",
                   folder && *folder == '/' ? folder : P_tmpdir);
    receipt->file = mkostemp(receipt->path, O_CLOEXEC);
    struct address address = {*host, 0};
    receipt->socket = listen_on(&address);

    char place[ADDRESS_TEXT_BYTES];
    address_format(&address, place);
    char text[sizeof receipt->token + sizeof place + sizeof receipt->path];
    (void)snprintf(text, sizeof text, "%s %s %s", receipt->token, place, receipt->path);
    return setenv(RECEIPT_VARIABLE, text, 1) == 0;
}

bool receipt_has_come(const struct receipt *receipt)
{
    struct stat status;
    if (fstat(receipt->file, &status) == 0 && status.st_size > 0)
        return true;
    char token[RECEIPT_TOKEN_BYTES];
    ssize_t length = 0;
    for (int count = 0; count < MOST_DATAGRAMS_READ && length >= 0; count++) {
        length = recv(receipt->socket, token, sizeof token, 0);
        if (length == sizeof token && memcmp(token, receipt->token, sizeof token) == 0)
            return true;
    }
    return false;
}

void receipt_close(struct receipt *receipt)
{
    if (receipt->file >= 0) {
        unlink(receipt->path);
        close(receipt->file);
    }
    if (receipt->socket >= 0)
        close(receipt->socket);
}

/* On another host, someone else may have put anything at that path. */
static bool mark_file(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    struct stat status;
    bool marked = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                  status.st_uid == geteuid() && status.st_nlink == 1 &&
                  (status.st_size > 0 || (file_limit_allows(1) && write(descriptor, "\n", 1) == 1));
    close(descriptor);
    return marked;
}

static void send_token(const char *token, const char *place)
{
    struct identity identity;
    if (resolve_address(place, &identity, NULL) != SLEET_OK || !identity.host_count)
        return;
    struct address address = identity_address(&identity);
    union socket_address destination;
    socklen_t size;
    int descriptor = open_socket(&address, &destination, &size);
    if (descriptor < 0)
        return;
    for (int copy = 0; copy < COPIES; copy++)
        sendto(descriptor, token, strlen(token), 0, &destination.any, size);
    close(descriptor);
}

void receipt_send(void)
{
    const char *text = secure_getenv(RECEIPT_VARIABLE);
    char *copy = text ? strdup(text) : NULL;
    if (!copy)
        return;
    char *path = copy;
    const char *token = strsep(&path, " ");
    const char *place = strsep(&path, " ");
    if (token && path && !mark_file(path))
        send_token(token, place);
    free(copy);
}
