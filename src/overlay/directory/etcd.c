#include "overlay/directory/etcd.h"

#include "base/error.h"

#include <curl/curl.h>
#include <errno.h>
#include <jansson.h>
#include <openssl/evp.h>
#include <unistd.h>

/* The first key after all that start with ETCD_PREFIX. */
#define PREFIX_END "/sleet/nodes0"

enum {
    MAX_ANSWER_BYTES = 256 << 10,
    URL_BYTES = 300,
    KEY_TEXT_BYTES = sizeof ETCD_PREFIX + ADDRESS_TEXT_BYTES,
    CALL_TIMEOUT_MS = 2000,
    FAREWELL_TIMEOUT_MS = 500,
};

struct etcd {
    CURL *curl;
    const atomic_bool *cancelled;
    char members[MAX_ETCD_MEMBERS][URL_BYTES];
    size_t member_count, member; /* the one that answered last is asked first */
    json_t *lease;               /* its ID, a string; or NULL */
    bool has_entry;              /* under that lease */
    char fault[CURL_ERROR_SIZE];
    size_t answer_length;
    char answer[MAX_ANSWER_BYTES];
};

static size_t take_answer(char *bytes, size_t one, size_t length, void *context)
{
    struct etcd *etcd = context;
    if (one * length > MAX_ANSWER_BYTES - etcd->answer_length)
        return 0;
    memcpy(etcd->answer + etcd->answer_length, bytes, length);
    etcd->answer_length += length;
    return length;
}

static int is_cancelled(void *context, curl_off_t a __attribute__((unused)),
                        curl_off_t b __attribute__((unused)), curl_off_t c __attribute__((unused)),
                        curl_off_t d __attribute__((unused)))
{
    return atomic_load(((struct etcd *)context)->cancelled);
}

static int read_members(struct etcd *etcd, const struct etcd_settings *settings,
                        struct sleet_error *error)
{
    bool wants_tls = settings->ca_file || settings->certificate_file || settings->key_file;
    for (const char *at = settings->urls; *(at += strspn(at, ", "));) {
        size_t length = strcspn(at, ", ");
        bool has_tls = strncasecmp(at, "https://", strlen("https://")) == 0;
        if (etcd->member_count == MAX_ETCD_MEMBERS || length >= URL_BYTES)
            return error_set(error, SLEET_ERROR_INVALID,
                             "etcd may have %d URLs, each of up to %d characters", MAX_ETCD_MEMBERS,
                             URL_BYTES - 1);
        if (memchr(at, '@', length) ||
            (!has_tls && strncasecmp(at, "http://", strlen("http://")) != 0))
            return error_set(error, SLEET_ERROR_INVALID,
                             "write each of etcd's URLs as https://HOST:PORT or http://HOST:PORT");
        if (wants_tls && !has_tls)
            return error_set(error, SLEET_ERROR_INVALID,
                             "etcd's certificates are for https:// URLs, and one is http://");
        snprintf(etcd->members[etcd->member_count++], URL_BYTES, "%.*s",
                 (int)length - (at[length - 1] == '/'), at);
        at += length;
    }
    return SLEET_OK;
}

static int use_files(const struct etcd *etcd, const struct etcd_settings *settings,
                     struct sleet_error *error)
{
    const char *paths[] = {settings->ca_file, settings->certificate_file, settings->key_file};
    static const CURLoption OPTIONS[] = {CURLOPT_CAINFO, CURLOPT_SSLCERT, CURLOPT_SSLKEY};
    if (settings->key_file && !settings->certificate_file)
        return error_set(error, SLEET_ERROR_INVALID, "a key for etcd needs its certificate too");
    for (size_t index = 0; index < ARRAY_LENGTH(paths); index++) {
        if (paths[index] && access(paths[index], R_OK) != 0)
            return error_set(error, SLEET_ERROR_SYSTEM, "cannot read '%.150s': %s", paths[index],
                             strerror(errno));
        if (paths[index])
            curl_easy_setopt(etcd->curl, OPTIONS[index], paths[index]);
    }
    /* The given CA replaces the system's, which curl would otherwise trust as well. */
    if (settings->ca_file)
        curl_easy_setopt(etcd->curl, CURLOPT_CAPATH, NULL);
    return SLEET_OK;
}

int etcd_open(const struct etcd_settings *settings, const atomic_bool *cancelled,
              struct etcd **opened, struct sleet_error *error)
{
    struct etcd *etcd = calloc(1, sizeof *etcd);
    CURL *curl = etcd ? curl_easy_init() : NULL;
    if (!curl) {
        free(etcd);
        return error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    }
    etcd->curl = curl;
    etcd->cancelled = cancelled;
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)CALL_TIMEOUT_MS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, etcd->fault);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_answer);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, etcd);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, is_cancelled);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, etcd);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    int status = read_members(etcd, settings, error);
    if (status == SLEET_OK)
        status = use_files(etcd, settings, error);
    if (status == SLEET_OK)
        *opened = etcd;
    else
        etcd_close(etcd);
    return status;
}

void etcd_close(struct etcd *etcd)
{
    curl_easy_cleanup(etcd->curl);
    json_decref(etcd->lease);
    free(etcd);
}

static json_t *parse_answer(const struct etcd *etcd)
{
    return json_loadb(etcd->answer, etcd->answer_length, JSON_DISABLE_EOF_CHECK, NULL);
}

static bool ask_member(struct etcd *etcd, const char *path, struct sleet_error *error)
{
    const char *member = etcd->members[etcd->member];
    char url[2 * URL_BYTES];
    snprintf(url, sizeof url, "%s/v3/%s", member, path);
    curl_easy_setopt(etcd->curl, CURLOPT_URL, url);
    etcd->answer_length = 0;
    CURLcode outcome = curl_easy_perform(etcd->curl);
    long status = 0;
    curl_easy_getinfo(etcd->curl, CURLINFO_RESPONSE_CODE, &status);
    if (outcome == CURLE_WRITE_ERROR) {
        error_set(error, SLEET_ERROR_LIMIT, "etcd at %s: its answer is longer than %d KiB", member,
                  MAX_ANSWER_BYTES >> 10);
    } else if (outcome != CURLE_OK) {
        error_set(error, SLEET_ERROR_SYSTEM, "etcd at %s: %s", member,
                  *etcd->fault ? etcd->fault : curl_easy_strerror(outcome));
    } else if (status != 200) {
        json_t *answer = parse_answer(etcd);
        const char *message = json_string_value(json_object_get(answer, "message"));
        error_set(error, SLEET_ERROR_SYSTEM, "etcd at %s: HTTP status %ld: %s", member, status,
                  message ? message : "is its v3 JSON gateway there?");
        json_decref(answer);
    }
    return outcome == CURLE_OK && status == 200;
}

/* Releases `request`, and leaves the answer in `etcd`. */
static bool call(struct etcd *etcd, const char *path, json_t *request, struct sleet_error *error)
{
    char *body = json_dumps(request, JSON_COMPACT);
    json_decref(request);
    bool answered = false;
    error_set(error, SLEET_ERROR_NO_MEMORY, "out of memory");
    curl_easy_setopt(etcd->curl, CURLOPT_POSTFIELDS, body);
    for (size_t tried = 0; body && !answered && tried < etcd->member_count; tried++) {
        answered = ask_member(etcd, path, error);
        etcd->member = (etcd->member + !answered) % etcd->member_count;
    }
    free(body);
    return answered;
}

static json_t *encode(const char *key)
{
    uint8_t text[2 * KEY_TEXT_BYTES];
    EVP_EncodeBlock(text, (const uint8_t *)key, (int)strlen(key));
    return json_string((const char *)text);
}

static bool fail_as_stranger(const struct etcd *etcd, struct sleet_error *error)
{
    error_set(error, SLEET_ERROR_SYSTEM, "%s does not answer as etcd does",
              etcd->members[etcd->member]);
    return false;
}

/* A lease that has expired is answered with no time to live. */
static bool renew_lease(struct etcd *etcd, struct sleet_error *error)
{
    if (!call(etcd, "lease/keepalive", json_pack("{sO}", "ID", etcd->lease), error))
        return false;
    json_t *answer = parse_answer(etcd);
    if (!json_object_get(json_object_get(answer, "result"), "TTL")) {
        json_decref(etcd->lease);
        etcd->lease = NULL;
    }
    json_decref(answer);
    return true;
}

static bool grant_lease(struct etcd *etcd, struct sleet_error *error)
{
    if (!call(etcd, "lease/grant", json_pack("{si}", "TTL", ETCD_LEASE_SECONDS), error))
        return false;
    json_t *answer = parse_answer(etcd);
    json_t *lease = json_object_get(answer, "ID");
    etcd->lease = json_is_string(lease) ? json_incref(lease) : NULL;
    etcd->has_entry = false;
    json_decref(answer);
    return etcd->lease || fail_as_stranger(etcd, error);
}

bool etcd_register(struct etcd *etcd, const struct address *node, bool is_missing,
                   struct sleet_error *error)
{
    if ((etcd->lease && !renew_lease(etcd, error)) || (!etcd->lease && !grant_lease(etcd, error)))
        return false;
    char key[KEY_TEXT_BYTES] = ETCD_PREFIX;
    address_format(node, key + strlen(key));
    if (is_missing || !etcd->has_entry)
        etcd->has_entry = call(
            etcd, "kv/put", json_pack("{so sO}", "key", encode(key), "lease", etcd->lease), error);
    return etcd->has_entry;
}

void etcd_withdraw(struct etcd *etcd)
{
    curl_easy_setopt(etcd->curl, CURLOPT_NOPROGRESS, 1L);
    curl_easy_setopt(etcd->curl, CURLOPT_TIMEOUT_MS, (long)FAREWELL_TIMEOUT_MS);
    if (etcd->lease)
        call(etcd, "lease/revoke", json_pack("{sO}", "ID", etcd->lease), NULL);
}

bool etcd_list(struct etcd *etcd, bool allows_loopback, struct etcd_listing *listing,
               struct sleet_error *error)
{
    json_t *request = json_pack("{so so si sb}", "key", encode(ETCD_PREFIX), "range_end",
                                encode(PREFIX_END), "limit", MAX_NODES, "keys_only", true);
    return call(etcd, "kv/range", request, error) &&
           (etcd_listing_parse(etcd->answer, etcd->answer_length, allows_loopback, listing) ||
            fail_as_stranger(etcd, error));
}
