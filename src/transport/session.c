#include "transport/session.h"

#include "transport/connection_id.h"
#include "transport/encryption.h"
#include "transport/gate.h"
#include "transport/handshake.h"

static const char PROLOGUE[] = "Sleet 1";

static bool create(struct connection *connection, struct tenant *tenant)
{
    struct transport *transport = connection->transport;
    connection->session = pool_take(transport->pool, sizeof *connection->session);
    if (!connection->session)
        return false;
    *connection->session = (struct session){
        .tenant = tenant,
        .only_admits = transport->config->protection == PROTECTION_ADMIT,
        .doubt_ns = NEVER,
    };
    tenant->session_count++;
    transport->keyring->session_count++;
    return true;
}

void session_destroy(struct connection *connection)
{
    struct transport *transport = connection->transport;
    struct session *session = connection->session;
    if (!session)
        return;
    if (connection->state != CONNECTION_OPENING)
        gate_note_departure(transport, connection->remote_id);
    encryption_destroy(connection);
    session->tenant->session_count--;
    transport->keyring->session_count--;
    wipe(session, sizeof *session);
    pool_give(transport->pool, session, sizeof *session);
    connection->session = NULL;
}

static void start(struct noise *noise, const struct tenant *tenant)
{
    noise_start(noise, PROLOGUE, sizeof PROLOGUE - 1, tenant->keys.noise);
}

static bool write_message(struct connection *connection, struct noise *noise,
                          const struct greeting *greeting)
{
    struct keyring *keyring = connection->transport->keyring;
    uint8_t terms[TERMS_BYTES];
    greeting_terms(greeting, terms);
    keyring_draw(keyring, noise->private_key);
    return noise_write(noise, &keyring->scratch, terms, sizeof terms, connection->session->message);
}

static bool read_message(struct keyring *keyring, struct noise *noise,
                         const struct greeting *greeting)
{
    uint8_t stated[TERMS_BYTES];
    uint8_t agreed[TERMS_BYTES];
    greeting_terms(greeting, stated);
    return greeting->noise_message &&
           noise_read(noise, &keyring->scratch, greeting->noise_message, agreed, sizeof agreed) &&
           memcmp(stated, agreed, TERMS_BYTES) == 0;
}

bool session_call(struct connection *connection, struct tenant *tenant)
{
    if (!create(connection, tenant))
        return false;
    struct session *session = connection->session;
    session->called = true;
    start(&session->noise, tenant);
    struct greeting hello = greet_terms(connection, PACKET_HELLO);
    return write_message(connection, &session->noise, &hello);
}

bool session_read_hello(struct transport *transport, const struct tenant *tenant,
                        const struct greeting *hello, struct noise *noise)
{
    start(noise, tenant);
    if (read_message(transport->keyring, noise, hello))
        return true;
    wipe(noise, sizeof *noise);
    return false;
}

bool session_answer(struct connection *connection, struct tenant *tenant,
                    const struct greeting *hello, struct noise *noise)
{
    session_destroy(connection);
    if (!create(connection, tenant))
        return false;
    struct session *session = connection->session;
    session->only_admits &= hello->only_admits;
    session->peer_place = hello->seal.place;
    struct greeting welcome = greet_terms(connection, PACKET_WELCOME);
    /* As it will be once the connection is open. */
    welcome.sender_connection_id =
        connection_id_join(connection->local_id, hello->sender_connection_id);
    return write_message(connection, noise, &welcome) &&
           (session->only_admits || encryption_start(connection, noise));
}

bool session_read_welcome(struct connection *connection, const struct greeting *welcome)
{
    struct session *session = connection->session;
    struct noise noise = session->noise;
    bool agreed = (session->only_admits || !welcome->only_admits) &&
                  read_message(connection->transport->keyring, &noise, welcome) &&
                  (welcome->only_admits || encryption_start(connection, &noise));
    wipe(&noise, sizeof noise);
    if (!agreed)
        return false;
    wipe(&session->noise, sizeof session->noise);
    session->only_admits = welcome->only_admits;
    session->peer_place = welcome->seal.place;
    return true;
}
