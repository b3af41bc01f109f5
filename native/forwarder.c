/* `oracles-hook` where the package was built with a C compiler.
 *
 * It sends a hook call to the daemon and relays the reply, without starting Python. It decides
 * nothing: on anything unusual it hands the call to the Python hook, which is installed beside it.
 * oracles/daemon/client.py describes the protocol, and has the same constants.
 *
 * The process lives for one call, so nothing is freed.
 */

#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#define PYTHON_HOOK "oracles-hook-python"
#define GREETING "oracles/2"
#define BEAT '.'
#define ANSWER '='
#define GREETING_MS 300
#define SILENCE_MS 3000
#define MAX_FOLDER_BYTES 75
#define HASH_PRIME UINT64_C(0xFFFFFFFFFFFFFB)

extern char **environ;

typedef struct {
    char *data;
    size_t size;
    size_t capacity;
} Buffer;

static Buffer payload, request, out, err, status;

/* A host may give us pipes that do not block. On the socket, EAGAIN is a timeout. */
static bool must_retry(int fd, short event) {
    if (errno != EAGAIN) return errno == EINTR;
    struct pollfd waiting = {.fd = fd, .events = event};
    return (fcntl(fd, F_GETFL) & O_NONBLOCK) && poll(&waiting, 1, -1) != 0;
}

static bool write_all(int fd, const char *data, size_t size) {
    while (size > 0) {
        ssize_t written = write(fd, data, size);
        if (written < 0 && must_retry(fd, POLLOUT)) continue;
        if (written < 0) return false;
        data += written;
        size -= (size_t)written;
    }
    return true;
}

static bool read_exactly(int fd, void *destination, size_t size) {
    char *data = destination;
    while (size > 0) {
        ssize_t received = read(fd, data, size);
        if (received < 0 && errno == EINTR) continue;
        if (received <= 0) return false;
        data += received;
        size -= (size_t)received;
    }
    return true;
}

/* Any other exit status would block the agent or pass in silence, depending on the host. */
static _Noreturn void give_up(const char *cause) {
    char notice[200];
    snprintf(notice, sizeof notice, "oracles cannot run (%s), so nothing is checked; reinstall it",
             cause);
    printf("{\"systemMessage\": \"%s\"", notice);
    /* Copilot shows nothing else. */
    if (getenv("COPILOT_CLI")) printf(", \"type\": \"progress\", \"message\": \"%s\"", notice);
    puts("}");
    exit(0);
}

static void reserve(Buffer *buffer, size_t more) {
    if (buffer->capacity - buffer->size > more) return;
    buffer->capacity = 2 * (buffer->size + more) + 1;
    buffer->data = realloc(buffer->data, buffer->capacity);
    if (!buffer->data) give_up("out of memory");
}

static void append(Buffer *buffer, const void *data, size_t size) {
    reserve(buffer, size);
    if (size > 0) memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
}

static void read_payload(void) {
    if (isatty(STDIN_FILENO)) return;
    for (;;) {
        reserve(&payload, 1 << 15);
        size_t room = payload.capacity - payload.size;
        ssize_t received = read(STDIN_FILENO, payload.data + payload.size, room);
        if (received < 0 && must_retry(STDIN_FILENO, POLLIN)) continue;
        if (received <= 0) return;
        payload.size += (size_t)received;
    }
}

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static bool find_own_path(const char *name, char path[PATH_MAX]) {
#ifdef __APPLE__
    char launched[PATH_MAX];
    uint32_t size = sizeof launched;
    if (_NSGetExecutablePath(launched, &size) == 0 && realpath(launched, path)) return true;
#else
    if (realpath("/proc/self/exe", path)) return true;
#endif
    return strchr(name, '/') && realpath(name, path);
}

/* Finding the daemon */

static uint64_t hash(uint64_t value, const char *text, size_t size) {
    for (size_t i = 0; i < size; i++) value = (value << 8 | (unsigned char)text[i]) % HASH_PRIME;
    return value;
}

static bool find_private_folder(char folder[MAX_FOLDER_BYTES + 1]) {
    const char *bases[] = {variable("XDG_RUNTIME_DIR"), variable("TMPDIR"), "/tmp"};
    for (size_t i = 0; i < sizeof bases / sizeof *bases; i++) {
        int size = snprintf(folder, MAX_FOLDER_BYTES + 1, "%s/oracles-%lu", bases[i],
                            (unsigned long)getuid());
        if (size > MAX_FOLDER_BYTES || bases[i][0] != '/' || access(bases[i], W_OK | X_OK)) continue;
        struct stat found;
        return lstat(folder, &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == getuid() &&
               (found.st_mode & 077) == 0;
    }
    return false;
}

static bool set_timeout(int fd, int ms) {
    struct timeval limit = {.tv_sec = ms / 1000, .tv_usec = ms % 1000 * 1000};
    return setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0 &&
           setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0;
}

/* The daemon links this name to its socket, whose own name depends on the interpreter. */
static bool reach_daemon(int fd, const char *own_path) {
    char folder[MAX_FOLDER_BYTES + 1];
    if (!find_private_folder(folder)) return false;
    const char *home = variable("HOME");
    uint64_t name = hash(hash(0, own_path, strlen(own_path) + 1), home, strlen(home));
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s/%016" PRIx64 ".link", folder, name);

    char greeting[sizeof GREETING - 1];
    return set_timeout(fd, GREETING_MS) &&
           connect(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
           read_exactly(fd, greeting, sizeof greeting) &&
           memcmp(greeting, GREETING, sizeof greeting) == 0 && set_timeout(fd, SILENCE_MS);
}

/* The exchange */

static void add_size(size_t size) {
    unsigned char bytes[] = {size >> 24 & 255, size >> 16 & 255, size >> 8 & 255, size & 255};
    append(&request, bytes, sizeof bytes);
}

static void add_field(const char *data, size_t size) {
    add_size(size);
    append(&request, data, size);
}

static void add_list(char **words) {
    size_t size = 0;
    for (char **word = words; *word; word++) size += strlen(*word) + 1;
    add_size(size);
    for (char **word = words; *word; word++) append(&request, *word, strlen(*word) + 1);
}

static int64_t microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static bool send_request(int fd, char **arguments, int64_t started) {
    char cwd[PATH_MAX], age[24];
    if (!getcwd(cwd, sizeof cwd) || payload.size > UINT32_MAX) return false;
    snprintf(age, sizeof age, "%" PRId64, microseconds() - started);
    add_field("hook", strlen("hook"));
    add_list(arguments);
    add_field(cwd, strlen(cwd));
    add_list(environ);
    add_field(payload.data, payload.size);
    add_field(age, strlen(age));
    return write_all(fd, request.data, request.size);
}

static bool receive_field(int fd, Buffer *field) {
    unsigned char bytes[4];
    if (!read_exactly(fd, bytes, sizeof bytes)) return false;
    size_t left = (size_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
    /* Grow with what arrives, since a garbled size may be gigabytes. */
    while (left > 0) {
        size_t chunk = left < 1 << 16 ? left : 1 << 16;
        reserve(field, chunk);
        if (!read_exactly(fd, field->data + field->size, chunk)) return false;
        field->size += chunk;
        left -= chunk;
    }
    return true;
}

static bool receive_answer(int fd) {
    char marker = BEAT;
    while (marker == BEAT) {
        if (!read_exactly(fd, &marker, 1)) return false;
    }
    return marker == ANSWER && receive_field(fd, &out) && receive_field(fd, &err) &&
           receive_field(fd, &status) && status.size == 1 && status.data[0] >= '0' &&
           status.data[0] <= '9';
}

static bool forward(const char *own_path, char **arguments, int64_t started) {
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd < 0) return false;
    bool answered =
        reach_daemon(fd, own_path) && send_request(fd, arguments, started) && receive_answer(fd);
    close(fd);
    return answered;
}

/* Handing over */

/* A child refills stdin through a pipe. A file would put the payload's secrets on the disk. */
static bool restore_stdin(void) {
    int ends[2];
    if (pipe(ends)) return false;
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        /* The host waits for a hook's pipes to close. */
        if (ends[1] != STDOUT_FILENO) close(STDOUT_FILENO);
        if (ends[1] != STDERR_FILENO) close(STDERR_FILENO);
        _exit(!write_all(ends[1], payload.data, payload.size));
    }
    close(ends[1]);
    if (ends[0] != STDIN_FILENO && (dup2(ends[0], STDIN_FILENO) < 0 || close(ends[0]))) return false;
    return child > 0;
}

static _Noreturn void hand_over(const char *own_path, char **argv) {
    char program[PATH_MAX + sizeof PYTHON_HOOK];
    int folder_size = (int)(strrchr(own_path, '/') - own_path);
    snprintf(program, sizeof program, "%.*s/" PYTHON_HOOK, folder_size, own_path);
    if (!restore_stdin()) give_up("no process can be started");
    argv[0] = program;
    execv(program, argv);
    give_up(PYTHON_HOOK " does not start");
}

int main(int argc, char **argv) {
    int64_t started = microseconds();
    char own_path[PATH_MAX];
    signal(SIGPIPE, SIG_IGN);
    read_payload();
    if (argc < 1 || !find_own_path(argv[0], own_path)) give_up("it cannot find its own file");
    if (*variable("ORACLES_DISABLE") || !forward(own_path, argv + 1, started)) {
        hand_over(own_path, argv);
    }
    write_all(STDOUT_FILENO, out.data, out.size);
    write_all(STDERR_FILENO, err.data, err.size);
    return status.data[0] - '0';
}
