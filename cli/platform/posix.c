// The operating system as platform.h describes it, on Linux, macOS and their like.
#define _XOPEN_SOURCE 700
#define _FILE_OFFSET_BITS 64

#include "platform/platform.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define LONGEST_WAIT_MICROSECONDS 60000000

ges_cli_list ges_cli_platform_start(int count, char **arguments) {
    ges_cli_list list = {0};
    for (int i = 1; i < count; i++) {
        ges_cli_list_add(&list, ges_cli_copy(arguments[i]));
    }
    return list;
}

ges_cli_file_info ges_cli_inspect_file(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return (ges_cli_file_info){.kind = GES_CLI_MISSING};
    }
#ifdef __APPLE__
    long fraction = status.st_mtimensec;
#else
    long fraction = status.st_mtim.tv_nsec;
#endif
    return (ges_cli_file_info){.kind = S_ISREG(status.st_mode)   ? GES_CLI_REGULAR_FILE
                                       : S_ISDIR(status.st_mode) ? GES_CLI_DIRECTORY
                                                                 : GES_CLI_DEVICE,
                               .size = (uint64_t)status.st_size,
                               .modified = (uint64_t)status.st_mtime * 1000000000U + (uint64_t)fraction,
                               .device = (uint64_t)status.st_dev,
                               .identity = (uint64_t)status.st_ino};
}

FILE *ges_cli_open_file(const char *path, const char *mode) {
    return fopen(path, mode);
}

bool ges_cli_copy_permissions(const char *from, FILE *to) {
    struct stat status;
    if (stat(from, &status) != 0) {
        return true;
    }
    // Only a privileged user may give a file away, but the group may still be one of ours.
    bool has_group =
        fchown(fileno(to), status.st_uid, status.st_gid) == 0 || fchown(fileno(to), (uid_t)-1, status.st_gid) == 0;
    mode_t mode = status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO);
    // Another group gets no more than everyone had. Some file systems have no permissions to set.
    mode = has_group ? mode : mode & (mode_t)(S_IRWXU | S_IRWXO | (mode & S_IRWXO) << 3);
    return fchmod(fileno(to), mode) == 0 || errno == EPERM || errno == ENOTSUP;
}

void ges_cli_remove_file(const char *path) {
    remove(path);
}

bool ges_cli_replace_file(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool ges_cli_make_directory(const char *path) {
    return mkdir(path, 0777) == 0;
}

bool ges_cli_list_directory(const char *path, ges_cli_list *names) {
    DIR *directory = opendir(path);
    if (directory == NULL) {
        return false;
    }
    for (const struct dirent *entry = readdir(directory); entry != NULL; entry = readdir(directory)) {
        ges_cli_list_add(names, ges_cli_copy(entry->d_name));
    }
    closedir(directory);
    return true;
}

char *ges_cli_rooted_path(const char *path) {
    char *directory = path[0] != '/' ? realpath(".", NULL) : NULL;
    char *rooted = ges_cli_format("%s/%s", directory != NULL ? directory : "", path);
    free(directory);
    return rooted;
}

char *ges_cli_link_target(const char *path) {
    char *target = realpath(path, NULL);
    return target != NULL ? target : ges_cli_copy(path);
}

unsigned long ges_cli_process_id(void) {
    return (unsigned long)getpid();
}

const void *ges_cli_library_symbol(const char *path, const char *name, const char **reason) {
    // A bare name would be looked for in the system's folders.
    char *rooted = ges_cli_rooted_path(path);
    void *library = dlopen(rooted, RTLD_NOW | RTLD_LOCAL);
    const void *symbol = library != NULL ? dlsym(library, name) : NULL;
    const char *error = dlerror();
    *reason = error != NULL ? error : "no such symbol";
    free(rooted);
    return symbol;
}

bool ges_cli_is_terminal(FILE *stream) {
    return isatty(fileno(stream)) != 0;
}

static struct timespec span_of(int64_t microseconds) {
    int64_t bounded = microseconds < LONGEST_WAIT_MICROSECONDS ? microseconds : LONGEST_WAIT_MICROSECONDS;
    return (struct timespec){.tv_sec = (time_t)(bounded / 1000000), .tv_nsec = (long)(bounded % 1000000) * 1000};
}

static volatile sig_atomic_t interrupted;

bool ges_cli_wait_for_input(int64_t microseconds) {
    fd_set input;
    FD_ZERO(&input);
    FD_SET(STDIN_FILENO, &input);
    // An interrupt between the look at the flag and the wait would be slept through, so it is held back until the wait.
    sigset_t held;
    sigset_t usual;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigprocmask(SIG_BLOCK, &held, &usual);
    struct timespec span = span_of(interrupted ? 0 : microseconds);
    int ready = pselect(STDIN_FILENO + 1, &input, NULL, NULL, microseconds < 0 && !interrupted ? NULL : &span, &usual);
    bool is_ready = ready > 0 || (ready < 0 && errno != EINTR);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return is_ready;
}

size_t ges_cli_read_input(char *bytes, size_t capacity) {
    ssize_t size = 0;
    do {
        size = read(STDIN_FILENO, bytes, capacity);
    } while (size < 0 && errno == EINTR);
    return size > 0 ? (size_t)size : 0;
}

int64_t ges_cli_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void ges_cli_sleep(int64_t microseconds) {
    struct timespec span = span_of(microseconds);
    nanosleep(&span, NULL);
}

static void note_interrupt(int number) {
    (void)number;
    interrupted = 1;
}

void ges_cli_catch_interrupt(void) {
    struct sigaction action = {.sa_flags = SA_RESETHAND | SA_RESTART};
    action.sa_handler = note_interrupt;
    sigemptyset(&action.sa_mask);
    interrupted = 0;
    sigaction(SIGINT, &action, NULL);
}

bool ges_cli_was_interrupted(void) {
    return interrupted != 0;
}
