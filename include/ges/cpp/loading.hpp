/// Getting programs and data: reading files, compiled programs and documents, and compiling.
#ifndef GES_CPP_LOADING_HPP
#define GES_CPP_LOADING_HPP

#include <cerrno>
#include <cstring>

#include "ges/cpp/bindings.hpp"

// An installation has the headers of only those libraries that were built.
#if __has_include("ges/compiler.h")
#include "ges/compiler.h"
#endif
#if __has_include("ges/documents.h")
#include "ges/documents.h"
#endif

namespace ges {

/// A file's bytes.
inline Result<std::string> read_file(const std::string &path) {
    const auto close = [](std::FILE *open) { std::fclose(open); };
    const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
    Result<std::string> bytes;
    char piece[4096];
    while (file != nullptr && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
        bytes->append(piece, std::fread(piece, 1, sizeof piece, file.get()));
    }
    if (file == nullptr || std::ferror(file.get()) != 0) {
        const char *cause = std::strerror(errno);
        return Status(GES_ERROR_ARGUMENT, "Cannot read " + path + ": " + cause);
    }
    return bytes;
}

/// Reads and validates the bytes of a `.gesb` file.
inline Result<Program> read_program(std::string_view bytes, const ges_read_options *options = nullptr) {
    Result<Program> program;
    program.code =
        ges_program_read(detail::text_of(bytes).data, bytes.size(), options, program->out(), program.diagnostic.out());
    return program;
}

#ifdef GES_COMPILER_H
/// A script, and its name in diagnostics.
struct Source {
    std::string name;
    std::string text;
};

/// Compiles sources as one program, against the bindings' catalog. Link `ges::compiler`.
inline Result<Program> compile(Bindings &bindings, const std::vector<Source> &sources,
                               ges_compile_options options = ges_default_compile_options()) {
    auto catalog = bindings.catalog();
    if (!catalog) {
        return Status(std::move(catalog));
    }
    options.catalog = *catalog;
    std::vector<ges_source> views;
    views.reserve(sources.size());
    for (const Source &source : sources) {
        views.push_back({sizeof(ges_source), source.name.c_str(), detail::text_of(source.text)});
    }
    Result<Program> program;
    program.code = ges_compile(views.data(), views.size(), &options, program->out(), program.diagnostic.out());
    return program;
}

/// The same for files.
inline Result<Program> compile_files(Bindings &bindings, const std::vector<std::string> &paths) {
    std::vector<Source> sources;
    for (const std::string &path : paths) {
        auto text = read_file(path);
        if (!text) {
            return Status(std::move(text));
        }
        sources.push_back({path, std::move(*text)});
    }
    return compile(bindings, sources);
}
#endif

#ifdef GES_DOCUMENTS_H
/// The root of a document. Link `ges::documents`.
inline Result<Value> read_document(const std::string &name, std::string_view text,
                                   ges_document_options options = ges_default_document_options()) {
    options.source_name = name.c_str();
    auto document = GES_INIT(ges_document);
    Result<Value> root;
    root.code =
        ges_document_read(nullptr, detail::text_of(text).data, text.size(), &options, &document, root.diagnostic.out());
    *root = Value(std::exchange(document.root, ges_value{}));
    ges_document_release(&document);
    return root;
}

/// The same for a file.
inline Result<Value> read_document_file(const std::string &path) {
    auto text = read_file(path);
    if (!text) {
        return Status(std::move(text));
    }
    return read_document(path, *text);
}
#endif

} // namespace ges

#endif
