/* Key files, and endpoints with one key. */
#include "keys_support.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { TEXT_BYTES = 8 * KIBIBYTE };

static char *read_text(const char *path)
{
    char *text = (char *)new_buffer(TEXT_BYTES);
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    text[fread(text, 1, TEXT_BYTES - 1, file)] = '\0';
    assert_int_equal(fclose(file), 0);
    return text;
}

static const char *write_text(const char *name, const char *front, const char *text,
                              const char *back)
{
    FILE *file = fopen(path_for(name), "w");
    REQUIRE(file);
    assert_true(fprintf(file, "%s%s%s", front, text, back) >= 0);
    assert_int_equal(fclose(file), 0);
    return path_for(name);
}

static uint64_t id_of(const char *path)
{
    uint64_t id = 0;
    assert_ok(sleet_key_identify(path, &id, NULL));
    return id;
}

CASE(sleet_key_generate__is_private_new_each_time_and_never_overwrites)
{
    mode_t mask = umask(0);
    const char *path = key_file("fresh");
    umask(mask);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_mode & ALLPERMS, 0600);
    uint64_t id = id_of(path);
    assert_int_not_equal(id, id_of(key_file("other")));

    struct sleet_error error;
    assert_int_equal(sleet_key_generate(path, &error), SLEET_ERROR_KEY_FILE);
    assert_contains(error.reason, "already exists");
    assert_int_equal(id_of(path), id);
    assert_int_equal(symlink(path_for("target"), path_for("link")), 0);
    assert_int_equal(sleet_key_generate(path_for("link"), NULL), SLEET_ERROR_KEY_FILE);
    assert_int_equal(access(path_for("target"), F_OK), -1);
    assert_int_equal(sleet_key_generate(path_for("absent/key"), &error), SLEET_ERROR_KEY_FILE);
    assert_contains(error.reason, "absent/key' cannot be created: No such file");
    assert_int_equal(sleet_key_generate(NULL, NULL), SLEET_ERROR_INVALID);
}

CASE(sleet_key_generate__leaves_nothing_if_it_cannot_write_all)
{
    struct rlimit before;
    const char *path = path_for("cut");
    REQUIRE(getrlimit(RLIMIT_FSIZE, &before) == 0);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max}) == 0);
    struct sleet_error error;
    int status = sleet_key_generate(path, &error);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &before) == 0);
    assert_int_equal(status, SLEET_ERROR_KEY_FILE);
    assert_contains(error.reason, "cannot be written");
    assert_int_equal(access(path, F_OK), -1);
}

CASE(key_file__as_windows_saves_it_or_from_a_pipe)
{
    const char *line = strchr(read_text(key_file("a")), '\n');
    assert_int_equal(id_of(write_text("windows", "\xef\xbb\xbf\r", line, " \r\n\r\n")),
                     id_of(key_file("a")));
    int ends[2];
    char path[32];
    REQUIRE(pipe(ends) == 0 && write(ends[1], line, strlen(line)) > 0 && close(ends[1]) == 0);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    assert_int_equal(id_of(path), id_of(key_file("a")));
    close(ends[0]);
}

CASE(sleet_open__names_a_bad_key_file_and_never_shows_a_key)
{
    char *text = read_text(key_file("a"));
    char *digits = strrchr(text, ':') + 1;
    digits[70] = digits[70] == '0' ? '1' : '0';
    char *part = strndup(digits + 8, 12);
    REQUIRE(mkfifo(path_for("pipe"), 0600) == 0);
    const char *const cases[][2] = {
        {write_text("damaged", "", text, ""), "damaged' is damaged"},
        {write_text("empty", "", "", ""), "empty' holds no key"},
        {path_for("absent"), "absent' cannot be read: No such file"},
        {path_for(""), "cannot be read: Is a directory"},
        {path_for("pipe"), "pipe' holds no key"},
        {"/dev/zero", "longer than 4 KiB"},
        {strstr(text, "sleet-key"), "looks like a key"},
        {digits, "looks like a key"},
    };
    for (size_t index = 0; index < ARRAY_LENGTH(cases); index++) {
        sleet_endpoint *endpoint;
        struct sleet_error error;
        setenv("SLEET_KEY_FILE", cases[index][0], 1);
        assert_int_equal(sleet_open(NULL, &endpoint, &error), SLEET_ERROR_KEY_FILE);
        assert_contains(error.reason, cases[index][1]);
        assert_null(strstr(error.reason, part));
    }
    free(part);
}

CASE(key__carries_messages_and_is_encrypted_unless_both_only_admit)
{
    static const char *const CHOICES[] = {"protection=encrypt", "protection=admit"};
    for (size_t choices = 0; choices < 4; choices++) {
        struct pair pair = connect_client(open_endpoint(with_key("a", CHOICES[choices % 2])),
                                          with_key("a", CHOICES[choices / 2]));
        transfer(pair, 8);
        sleet_peer caller = transfer(pair, 4 * MEBIBYTE);
        assert_int_equal(peer_status(pair.client, pair.peer).encrypted, choices != 3);
        assert_int_equal(peer_status(pair.server, caller).encrypted, choices != 3);
        assert_int_equal(counter(pair.server, "dropped_forged"), 0);
        assert_ok(close_endpoint(pair.client));
        assert_ok(close_endpoint(pair.server));
    }
}

CASE(key__wrong_or_missing_fails_with_words_about_the_key)
{
    sleet_endpoint *server = open_endpoint(with_key("a", ""));
    sleet_endpoint *clients[] = {open_endpoint(""), open_endpoint(with_key("b", ""))};
    for (size_t index = 0; index < ARRAY_LENGTH(clients); index++) {
        struct sleet_completion failure =
            assert_shut_out(clients[index], add_by_name(clients[index], server));
        assert_explained(clients[index], failure, address_of(server), "same key");
    }
    assert_int_equal(counter(server, "connections_opened"), 0);
    assert_true(counter(server, "handshakes_wrong_key") >= 2);
}

CASE(key__a_name_an_address_and_the_endpoint_itself_still_become_one_peer)
{
    setenv("SLEET_KEY_FILE", key_file("a"), 1);
    struct pair pair = {open_endpoint(""), open_endpoint(""), 0};
    pair.peer = add_by_address(pair.client, address_of(pair.server));
    sleet_peer by_name = add_by_name(pair.client, pair.server);
    sleet_peer caller = transfer(pair, 8);
    pair.peer = by_name;
    assert_int_equal(transfer(pair, 8), caller);
    assert_int_equal(counter(pair.server, "connections_opened"), 1);
    assert_ok(RECEIVE(pair.client, .tag = 1));
    assert_ok(
        SEND(pair.client, .peer = add_by_address(pair.client, address_of(pair.client)), .tag = 1));
    expect_both((struct pair){pair.client, pair.client, 0}, SLEET_SEND, SLEET_RECEIVE);
}

static struct pair late_pair;

/* Set before libcrypto has started, so it runs once libcrypto's state is gone. */
static void use_endpoints_late(void)
{
    transfer(late_pair, MEBIBYTE);
    sleet_peer other = add_by_address(late_pair.client, own_address());
    assert_ok(SEND(late_pair.client, .peer = other));
    expect(late_pair.client, SLEET_SEND, SLEET_ERROR_NO_MEMORY);
    assert_ok(close_endpoint(late_pair.client));
    assert_ok(close_endpoint(late_pair.server));
    /* libcrypto cannot free the error list of a thread that outlives it, which is no leak of ours.
     */
    _exit(0);
}

/* This must be the first test, so that the child is the one to start libcrypto. */
CASE(exit__open_connections_outlive_libcrypto_and_new_ones_fail)
{
    const char *settings = with_key("a", "");
    REQUIRE(fflush(NULL) == 0);
    pid_t child = fork();
    if (child == 0) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        REQUIRE(atexit(use_endpoints_late) == 0);
        late_pair = connect_pair(settings);
        exit(1);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        API_TEST(exit__open_connections_outlive_libcrypto_and_new_ones_fail),
        API_TEST(sleet_key_generate__is_private_new_each_time_and_never_overwrites),
        API_TEST(sleet_key_generate__leaves_nothing_if_it_cannot_write_all),
        API_TEST(key_file__as_windows_saves_it_or_from_a_pipe),
        API_TEST(sleet_open__names_a_bad_key_file_and_never_shows_a_key),
        BOTH_DRIVERS(key__carries_messages_and_is_encrypted_unless_both_only_admit),
        SHARED_TEST(key__wrong_or_missing_fails_with_words_about_the_key),
        API_TEST(key__a_name_an_address_and_the_endpoint_itself_still_become_one_peer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
