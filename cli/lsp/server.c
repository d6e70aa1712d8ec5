// `ges lsp`: the language server's loop, its life cycle, and the table of its methods.
#include <stdlib.h>
#include <string.h>

#include "lsp/diagnostics.h"
#include "lsp/request.h"
#include "shared/protocol.h"
#include "shared/report.h"

typedef struct server {
    ges_lsp_workspace workspace;
    bool is_initialized;
    bool is_shut_down;
    bool has_ended;
    bool takes_snippets;
    bool has_news; ///< The diagnostics that the editor has may be outdated.
} server;

static bool write_output(void *user, const void *bytes, size_t length) {
    (void)user;
    return fwrite(bytes, 1, length, stdout) == length;
}

static void send_message(server *self, json_t *message) {
    if (json_object_set_new(message, "jsonrpc", json_string("2.0")) != 0) {
        ges_cli_run_out_of_memory();
    }
    if (!ges_cli_encode(message, write_output, NULL) || fflush(stdout) != 0) {
        self->has_ended = true;
    }
    json_decref(message);
}

static void send_error(server *self, json_t *id, ges_lsp_error code, const char *reason) {
    send_message(self, json_pack("{sO? s{siss}}", "id", id, "error", "code", (int)code, "message", reason));
}

static void publish(server *self) {
    if (!self->is_initialized || self->is_shut_down || (!ges_lsp_arrange(&self->workspace) && !self->has_news)) {
        return;
    }
    json_t *changes = ges_lsp_changed_diagnostics(&self->workspace);
    for (size_t i = 0; i < json_array_size(changes); i++) {
        send_message(self, json_pack("{sssO}", "method", "textDocument/publishDiagnostics", "params",
                                     json_array_get(changes, i)));
    }
    json_decref(changes);
    ges_lsp_sweep(&self->workspace);
    self->has_news = false;
}

/// Follows keys that are separated by dots.
static const json_t *member(const json_t *value, const char *path) {
    for (size_t length = 0; *path != '\0'; path += length + (path[length] == '.')) {
        length = strcspn(path, ".");
        char key[32];
        snprintf(key, sizeof key, "%.*s", (int)length, path);
        value = json_object_get(value, key);
    }
    return value;
}

static ges_text text_of(const json_t *string) {
    return (ges_text){json_string_value(string), json_string_length(string)};
}

static ges_lsp_document *named_document(ges_lsp_request *request) {
    const char *uri = json_string_value(member(request->parameters, "textDocument.uri"));
    ges_lsp_document *document = uri != NULL ? ges_lsp_find(request->workspace, uri) : NULL;
    if (document == NULL) {
        ges_lsp_refuse(request, GES_LSP_INVALID_PARAMETERS, "The message names no document that is open.");
    }
    return document;
}

/// A change without a range replaces all.
static void change(ges_lsp_request *request, const json_t *changed) {
    ges_lsp_document *document = request->document;
    const json_t *range = json_object_get(changed, "range");
    ges_text text = text_of(json_object_get(changed, "text"));
    ges_lsp_span span = {0, document->text.length};
    if (text.data == NULL || (range != NULL && !json_is_null(range) && !ges_lsp_read_range(document, range, &span))) {
        ges_lsp_refuse(request, GES_LSP_INVALID_PARAMETERS, "A change has no text, or no valid range.");
        return;
    }
    ges_lsp_replace(document, span, text);
    document->version = json_integer_value(member(request->parameters, "textDocument.version"));
    ges_lsp_note_edit(request->workspace, document);
}

static void did_open(ges_lsp_request *request) {
    const json_t *item = json_object_get(request->parameters, "textDocument");
    const char *uri = json_string_value(json_object_get(item, "uri"));
    if (uri == NULL || !json_is_string(json_object_get(item, "text"))) {
        ges_lsp_refuse(request, GES_LSP_INVALID_PARAMETERS, "The document has no URI or no text.");
        return;
    }
    request->document = ges_lsp_open(request->workspace, uri);
    change(request, item);
}

static void did_change(ges_lsp_request *request) {
    request->document = named_document(request);
    const json_t *changes = json_object_get(request->parameters, "contentChanges");
    for (size_t i = 0; request->error == GES_LSP_NO_ERROR && i < json_array_size(changes); i++) {
        change(request, json_array_get(changes, i));
    }
}

static void did_close(ges_lsp_request *request) {
    ges_lsp_document *document = named_document(request);
    if (document != NULL) {
        document->is_open = false;
        request->workspace->is_arranged = false;
    }
}

/// A wildcard may now match other files.
static void did_touch_files(ges_lsp_request *request) {
    request->workspace->is_arranged = false;
}

static const struct {
    const char *name;
    void (*take)(ges_lsp_request *request);
} notifications[] = {{"textDocument/didOpen", did_open},
                     {"textDocument/didChange", did_change},
                     {"textDocument/didClose", did_close},
                     {"textDocument/didSave", did_touch_files},
                     {"workspace/didChangeWatchedFiles", did_touch_files}};

static void notify(server *self, const char *name, ges_lsp_request *request) {
    self->has_ended = self->has_ended || strcmp(name, "exit") == 0;
    for (size_t i = 0; self->is_initialized && i < GES_CLI_COUNT(notifications); i++) {
        if (strcmp(name, notifications[i].name) == 0) {
            notifications[i].take(request);
            self->has_news = true;
        }
    }
    // A notification can have no answer.
    if (request->error != GES_LSP_NO_ERROR) {
        send_message(self, json_pack("{ss s{siss++}}", "method", "window/logMessage", "params", "type", 1, "message",
                                     name, ": ", request->reason));
    }
}

typedef enum subject {
    WORKSPACE,
    SCRIPT,
    PLACE_IN_SCRIPT,
    PLACE ///< In a script or the catalog.
} subject;

static const struct method {
    const char *name;
    json_t *(*answer)(ges_lsp_request *request);
    subject subject;
} methods[] = {{"textDocument/codeAction", ges_lsp_code_actions, SCRIPT},
               {"textDocument/completion", ges_lsp_complete, PLACE_IN_SCRIPT},
               {"textDocument/signatureHelp", ges_lsp_signature_help, PLACE_IN_SCRIPT},
               {"textDocument/hover", ges_lsp_hover, PLACE},
               {"textDocument/definition", ges_lsp_definitions, PLACE},
               {"textDocument/references", ges_lsp_references, PLACE},
               {"textDocument/prepareRename", ges_lsp_prepare_rename, PLACE},
               {"textDocument/rename", ges_lsp_rename, PLACE},
               {"textDocument/documentSymbol", ges_lsp_document_symbols, SCRIPT},
               {"textDocument/formatting", ges_lsp_format, SCRIPT},
               {"textDocument/semanticTokens/full", ges_lsp_semantic_tokens, SCRIPT},
               {"workspace/symbol", ges_lsp_workspace_symbols, WORKSPACE}};

static json_t *initialize(server *self, const json_t *parameters) {
    const char *uri = json_string_value(json_object_get(parameters, "rootUri"));
    char *root = uri != NULL ? ges_lsp_path_of(uri) : NULL;
    self->workspace.root = root != NULL ? ges_cli_format("%s/", root) : NULL;
    free(root);
    self->takes_snippets =
        json_is_true(member(parameters, "capabilities.textDocument.completion.completionItem.snippetSupport"));
    self->is_initialized = true;
    json_t *offers = json_loads(
        "{\"textDocumentSync\": {\"openClose\": true, \"change\": 2, \"save\": true},"
        " \"completionProvider\": {\"triggerCharacters\": [\".\", \":\", \"#\", \"$\"]},"
        " \"signatureHelpProvider\": {\"triggerCharacters\": [\"(\", \",\"]},"
        " \"codeActionProvider\": {\"codeActionKinds\": [\"quickfix\"]},"
        " \"renameProvider\": {\"prepareProvider\": true}, \"hoverProvider\": true, \"definitionProvider\": true,"
        " \"referencesProvider\": true, \"documentSymbolProvider\": true, \"workspaceSymbolProvider\": true,"
        " \"documentFormattingProvider\": true}",
        0, NULL);
    json_object_set_new(offers, "semanticTokensProvider",
                        json_pack("{sosb}", "legend", ges_lsp_token_legend(), "full", true));
    return json_pack("{so s{ssss}}", "capabilities", offers, "serverInfo", "name", "ges", "version", ges_version());
}

static json_t *call(const struct method *method, ges_lsp_request *request) {
    if (method->subject == WORKSPACE) {
        return method->answer(request);
    }
    request->document = named_document(request);
    if (request->document == NULL) {
        return NULL;
    }
    if (method->subject != SCRIPT &&
        !ges_lsp_read_position(request->document, json_object_get(request->parameters, "position"), &request->offset)) {
        return ges_lsp_refuse(request, GES_LSP_INVALID_PARAMETERS, "The request has no valid position.");
    }
    request->program = ges_lsp_program_of(request->workspace, request->document);
    bool applies = request->program != NULL &&
                   (method->subject == PLACE || ges_lsp_source_id(request->program, request->document) >= 0);
    return applies ? method->answer(request) : NULL;
}

static json_t *answer(server *self, const char *name, ges_lsp_request *request) {
    bool initializes = strcmp(name, "initialize") == 0;
    if (!self->is_initialized) {
        return initializes ? initialize(self, request->parameters)
                           : ges_lsp_refuse(request, GES_LSP_NOT_INITIALIZED, "The server is not initialized.");
    }
    if (initializes || self->is_shut_down) {
        return ges_lsp_refuse(request, GES_LSP_INVALID_REQUEST,
                              self->is_shut_down ? "The server is shut down." : "The server is already initialized.");
    }
    publish(self);
    self->is_shut_down = strcmp(name, "shutdown") == 0;
    for (size_t i = 0; i < GES_CLI_COUNT(methods); i++) {
        if (strcmp(name, methods[i].name) == 0) {
            return call(&methods[i], request);
        }
    }
    return self->is_shut_down ? NULL
                              : ges_lsp_refuse(request, GES_LSP_UNKNOWN_METHOD, "The server has no such method.");
}

static void take_message(server *self, const json_t *message) {
    const char *name = json_string_value(json_object_get(message, "method"));
    json_t *id = json_object_get(message, "id");
    bool has_valid_id = json_is_integer(id) || json_is_string(id);
    ges_lsp_request request = {.workspace = &self->workspace,
                               .parameters = json_object_get(message, "params"),
                               .takes_snippets = self->takes_snippets};
    if (name != NULL && id == NULL) {
        notify(self, name, &request);
    } else if (name != NULL && has_valid_id) {
        json_t *result = answer(self, name, &request);
        if (request.error != GES_LSP_NO_ERROR) {
            send_error(self, id, request.error, request.reason);
        } else {
            send_message(self, json_pack("{sOso?}", "id", id, "result", result));
        }
    } else if (json_object_get(message, "result") == NULL && json_object_get(message, "error") == NULL) {
        send_error(self, has_valid_id ? id : NULL, GES_LSP_INVALID_REQUEST, "The message has no valid method or id.");
    }
}

int ges_cli_serve_language(const ges_cli_options *options) {
    if (options->inputs.count > 0) {
        ges_cli_refuse(options, "lsp takes no file. An editor starts it, and talks to it on stdin and stdout.");
        return GES_CLI_USAGE;
    }
    server self = {0};
    ges_cli_decoder decoder = {0};
    char chunk[16384];
    while (!self.has_ended) {
        // Edits that are already waiting are all taken before the next analysis.
        if (!ges_cli_wait_for_input(0)) {
            publish(&self);
        }
        ges_text input = {chunk, ges_cli_read_input(chunk, sizeof chunk)};
        self.has_ended = self.has_ended || input.length == 0;
        for (json_t *message; !self.has_ended && ges_cli_decode(&decoder, &input, &message); json_decref(message)) {
            if (message != NULL) {
                take_message(&self, message);
            } else {
                send_error(&self, NULL, GES_LSP_PARSE_ERROR, decoder.error);
            }
        }
    }
    ges_buffer_release(&decoder.reader.body);
    ges_lsp_release_workspace(&self.workspace);
    return self.is_shut_down ? GES_CLI_SUCCESS : GES_CLI_FAILURE;
}
