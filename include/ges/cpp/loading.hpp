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

namespace detail {
inline void close_file(std::FILE *file) {
    std::fclose(file);
}
} // namespace detail

/// A file's bytes.
inline Result<std::string> read_file(const std::string &path) {
    const Owner<std::FILE, detail::close_file> file(std::fopen(path.c_str(), "rb"));
    Result<std::string> bytes;
    char piece[4096];
    while (file.get() != nullptr && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
        bytes->append(piece, std::fread(piece, 1, sizeof piece, file.get()));
    }
    if (file.get() == nullptr || std::ferror(file.get()) != 0) {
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

/// Compiles any range of sources as one program, against the bindings' catalog. Link `ges::compiler`.
template <class Sources = std::initializer_list<Source>>
Result<Program> compile(Bindings &bindings, const Sources &sources,
                        ges_compile_options options = ges_default_compile_options()) {
    auto catalog = bindings.catalog();
    if (!catalog) {
        return Status(std::move(catalog));
    }
    options.catalog = *catalog;
    detail::List<ges_source> views;
    for (const Source &source : sources) {
        views.add({sizeof(ges_source), source.name.c_str(), detail::text_of(source.text)});
    }
    Result<Program> program;
    program.code = ges_compile(views.begin(), views.size(), &options, program->out(), program.diagnostic.out());
    return program;
}

/// The same for files.
template <class Paths = std::initializer_list<std::string>>
Result<Program> compile_files(Bindings &bindings, const Paths &paths) {
    detail::List<Source> sources;
    for (const std::string &path : paths) {
        auto text = read_file(path);
        if (!text) {
            return Status(std::move(text));
        }
        sources.add({path, std::move(*text)});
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
