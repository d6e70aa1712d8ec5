// The operating system as platform.h describes it, on Windows, where paths and the console are UTF-16.
#include "platform/platform.h"

#include <windows.h>

#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdlib.h>
#include <string.h>

/// Neither a console nor a pipe can be waited on for a whole line, so they are asked this often.
#define POLL_MILLISECONDS 10

static wchar_t *widen(const char *text) {
    int length = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = ges_cli_resize(NULL, (size_t)length + 1, sizeof *wide);
    wide[0] = L'\0';
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

static char *narrow(const wchar_t *wide) {
    int length = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
    char *text = ges_cli_resize(NULL, (size_t)length + 1, 1);
    text[0] = '\0';
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, length, NULL, NULL);
    return text;
}

/// The console outlives the command, so what it had is put back at the end. Zero where there is no console.
static UINT earlier_code_page;
static DWORD earlier_output_mode;
static DWORD earlier_error_mode;

static DWORD prepare_output(FILE *stream, DWORD which) {
    DWORD mode = 0;
    _setmode(_fileno(stream), _O_BINARY);
    if (GetConsoleMode(GetStdHandle(which), &mode)) {
        SetConsoleMode(GetStdHandle(which), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    return mode;
}

/// In reverse order, as both streams may be one console. A call does nothing to a stream that is none.
static void restore_console(void) {
    SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), earlier_error_mode);
    SetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), earlier_output_mode);
    SetConsoleOutputCP(earlier_code_page);
}

static void restore_console_at_exit(void) {
    fflush(NULL);
    restore_console();
}

/// Handlers run newest first, so this sees only an event that is about to end the process.
static BOOL WINAPI restore_console_at_break(DWORD event) {
    (void)event;
    restore_console();
    return FALSE;
}

ges_cli_list ges_cli_platform_start(int count, char **arguments) {
    (void)arguments;
    earlier_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    earlier_output_mode = prepare_output(stdout, STD_OUTPUT_HANDLE);
    earlier_error_mode = prepare_output(stderr, STD_ERROR_HANDLE);
    atexit(restore_console_at_exit);
    SetConsoleCtrlHandler(restore_console_at_break, TRUE);
    ges_cli_list list = {0};
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    for (int i = 1; wide != NULL && i < count; i++) {
        ges_cli_list_add(&list, narrow(wide[i]));
    }
    LocalFree(wide);
    return list;
}

static uint64_t join(DWORD high, DWORD low) {
    return (uint64_t)high << 32 | low;
}

ges_cli_file_info ges_cli_inspect_file(const char *path) {
    wchar_t *wide = widen(path);
    HANDLE file = CreateFileW(wide, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    free(wide);
    if (file == INVALID_HANDLE_VALUE) {
        return (ges_cli_file_info){.kind = GES_CLI_MISSING};
    }
    ges_cli_file_info info = {.kind = GES_CLI_DEVICE};
    BY_HANDLE_FILE_INFORMATION facts;
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts)) {
        info.kind = (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? GES_CLI_DIRECTORY : GES_CLI_REGULAR_FILE;
        info.size = join(facts.nFileSizeHigh, facts.nFileSizeLow);
        info.modified = join(facts.ftLastWriteTime.dwHighDateTime, facts.ftLastWriteTime.dwLowDateTime);
        info.device = facts.dwVolumeSerialNumber;
        info.identity = join(facts.nFileIndexHigh, facts.nFileIndexLow);
    }
    CloseHandle(file);
    return info;
}

FILE *ges_cli_open_file(const char *path, const char *mode) {
    wchar_t *wide_path = widen(path);
    wchar_t *wide_mode = widen(mode);
    FILE *file = _wfopen(wide_path, wide_mode);
    free(wide_path);
    free(wide_mode);
    return file;
}

/// A file inherits its permissions from its folder.
bool ges_cli_copy_permissions(const char *from, FILE *to) {
    (void)from;
    (void)to;
    return true;
}

void ges_cli_remove_file(const char *path) {
    wchar_t *wide = widen(path);
    _wremove(wide);
    free(wide);
}

bool ges_cli_replace_file(const char *from, const char *to) {
    wchar_t *wide_from = widen(from);
    wchar_t *wide_to = widen(to);
    bool moved = MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING) != 0;
    free(wide_from);
    free(wide_to);
    errno = moved ? 0 : EACCES;
    return moved;
}

bool ges_cli_make_directory(const char *path) {
    wchar_t *wide = widen(path);
    bool made = _wmkdir(wide) == 0;
    free(wide);
    return made;
}

bool ges_cli_list_directory(const char *path, ges_cli_list *names) {
    char *pattern = ges_cli_format("%s*", path);
    wchar_t *wide = widen(pattern);
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wide, &entry);
    free(wide);
    free(pattern);
    if (search == INVALID_HANDLE_VALUE) {
        errno = ENOENT;
        return false;
    }
    do {
        ges_cli_list_add(names, narrow(entry.cFileName));
    } while (FindNextFileW(search, &entry));
    FindClose(search);
    return true;
}

char *ges_cli_rooted_path(const char *path) {
    wchar_t *wide = widen(path);
    wchar_t *full = _wfullpath(NULL, wide, 0);
    char *rooted = narrow(full != NULL ? full : wide);
    free(full);
    free(wide);
    for (char *slash = strchr(rooted, '\\'); slash != NULL; slash = strchr(slash, '\\')) {
        *slash = '/';
    }
    return rooted;
}

char *ges_cli_link_target(const char *path) {
    return ges_cli_copy(path);
}

unsigned long ges_cli_process_id(void) {
    return GetCurrentProcessId();
}

const void *ges_cli_library_symbol(const char *path, const char *name, const char **reason) {
    // A bare name would be looked for in the system's folders.
    char *rooted = ges_cli_rooted_path(path);
    wchar_t *wide = widen(rooted);
    HMODULE library = LoadLibraryW(wide);
    free(wide);
    free(rooted);
    *reason = library == NULL ? "it is no library for this machine" : "no such symbol";
    return library != NULL ? (const void *)(uintptr_t)GetProcAddress(library, name) : NULL;
}

bool ges_cli_is_terminal(FILE *stream) {
    DWORD mode = 0;
    return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(stream)), &mode) != 0;
}

/// Whether a key was pressed. Reading then blocks until the line is whole.
static bool has_key_press(HANDLE console) {
    INPUT_RECORD event;
    DWORD count = 0;
    while (PeekConsoleInputW(console, &event, 1, &count) && count > 0) {
        if (event.EventType == KEY_EVENT && event.Event.KeyEvent.bKeyDown) {
            return true;
        }
        ReadConsoleInputW(console, &event, 1, &count);
    }
    return false;
}

static bool has_input(HANDLE input) {
    DWORD available = 0;
    if (ges_cli_is_terminal(stdin)) {
        return has_key_press(input);
    }
    return GetFileType(input) != FILE_TYPE_PIPE || !PeekNamedPipe(input, NULL, 0, NULL, &available, NULL) ||
           available > 0;
}

bool ges_cli_wait_for_input(int64_t microseconds) {
    int64_t start = ges_cli_nanoseconds();
    while (microseconds >= 0 && !has_input(GetStdHandle(STD_INPUT_HANDLE))) {
        if ((ges_cli_nanoseconds() - start) / 1000 >= microseconds || ges_cli_was_interrupted()) {
            return false;
        }
        Sleep(POLL_MILLISECONDS);
    }
    return true;
}

size_t ges_cli_read_input(char *bytes, size_t capacity) {
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    DWORD size = 0;
    if (!ges_cli_is_terminal(stdin)) {
        return ReadFile(input, bytes, (DWORD)capacity, &size, NULL) ? size : 0;
    }
    // One UTF-16 unit makes at most three bytes. Ctrl+Z ends the input.
    wchar_t wide[1024];
    DWORD room = (DWORD)(capacity / 3 < GES_CLI_COUNT(wide) ? capacity / 3 : GES_CLI_COUNT(wide));
    if (!ReadConsoleW(input, wide, room, &size, NULL) || size == 0 || wide[0] == 0x1A) {
        return 0;
    }
    return (size_t)WideCharToMultiByte(CP_UTF8, 0, wide, (int)size, bytes, (int)capacity, NULL, NULL);
}

int64_t ges_cli_nanoseconds(void) {
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * 1000000000 + ticks.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart;
}

void ges_cli_sleep(int64_t microseconds) {
    // Ctrl+C does not end a sleep here, so none is long.
    Sleep(microseconds < 100000 ? (DWORD)((microseconds + 999) / 1000) : 100);
}

static volatile LONG interrupted;

static BOOL WINAPI note_interrupt(DWORD event) {
    return event == CTRL_C_EVENT && InterlockedExchange(&interrupted, 1) == 0;
}

void ges_cli_catch_interrupt(void) {
    InterlockedExchange(&interrupted, 0);
    SetConsoleCtrlHandler(note_interrupt, FALSE);
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool ges_cli_was_interrupted(void) {
    return interrupted != 0;
}
