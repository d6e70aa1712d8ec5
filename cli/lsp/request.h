/// An editor's request, and the functions that answer each kind.
#ifndef GES_LSP_REQUEST_H
#define GES_LSP_REQUEST_H

#include "lsp/workspace.h"

/// The protocol's codes.
typedef enum ges_lsp_error {
    GES_LSP_NO_ERROR = 0,
    GES_LSP_PARSE_ERROR = -32700,
    GES_LSP_INVALID_REQUEST = -32600,
    GES_LSP_UNKNOWN_METHOD = -32601,
    GES_LSP_INVALID_PARAMETERS = -32602,
    GES_LSP_NOT_INITIALIZED = -32002,
    GES_LSP_REQUEST_FAILED = -32803
} ges_lsp_error;

typedef struct ges_lsp_request {
    ges_lsp_workspace *workspace;
    const json_t *parameters;
    bool takes_snippets;
    // As far as the method has them:
    ges_lsp_document *document;
    ges_lsp_program *program;
    size_t offset;

    ges_lsp_error error;
    const char *reason;
} ges_lsp_request;

static inline json_t *ges_lsp_refuse(ges_lsp_request *request, ges_lsp_error error, const char *reason) {
    request->error = error;
    request->reason = reason;
    return NULL;
}

static inline bool ges_lsp_is_capital(char byte) {
    return byte >= 'A' && byte <= 'Z';
}

static inline bool ges_lsp_is_name_byte(char byte) {
    return ges_lsp_is_capital(byte) || (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '_';
}

// Each gives the result, for which NULL means `null`, unless it refuses.

json_t *ges_lsp_code_actions(ges_lsp_request *request);
json_t *ges_lsp_complete(ges_lsp_request *request);
json_t *ges_lsp_signature_help(ges_lsp_request *request);
json_t *ges_lsp_hover(ges_lsp_request *request);
json_t *ges_lsp_definitions(ges_lsp_request *request);
json_t *ges_lsp_references(ges_lsp_request *request);
json_t *ges_lsp_prepare_rename(ges_lsp_request *request);
json_t *ges_lsp_rename(ges_lsp_request *request);
json_t *ges_lsp_document_symbols(ges_lsp_request *request);
json_t *ges_lsp_workspace_symbols(ges_lsp_request *request);
json_t *ges_lsp_format(ges_lsp_request *request);
json_t *ges_lsp_semantic_tokens(ges_lsp_request *request);

/// The names of the semantic tokens' types and modifiers.
json_t *ges_lsp_token_legend(void);

#endif
