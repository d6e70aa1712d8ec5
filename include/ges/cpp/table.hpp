/// All that an engine has bound, and the typed catalog that follows from it.
#ifndef GES_CPP_TABLE_HPP
#define GES_CPP_TABLE_HPP

#include "ges/cpp/callbacks.hpp"

namespace ges {

/// Adds an optional library's functions to a catalog, as ges_state_catalog does.
using Library = ges_status (*)(const ges_catalog *own, const ges_allocator *allocator, ges_catalog **catalog);

namespace detail {

using Callbacks = List<Unique<Callback>>;

inline Status mistake_in(const std::string &text, const char *mistake, ges_status code = GES_ERROR_NAME) {
    return {code, "Cannot bind '" + text + "': " + mistake + "."};
}

struct EntityType : Entity {
    Callbacks fields;

    /// Makes the C type, and adds the lines of its lists.
    Status create(List<std::string> &lines) {
        List<std::string> names(fields.size());
        List<ges_field> described(fields.size());
        for (size_t index = 0; index < fields.size(); index++) {
            if (const char *mistake = fields[index]->parse(this)) {
                return mistake_in(name + "." + fields[index]->text, mistake);
            }
            const Part &part = fields[index]->result;
            std::string_view rest = part.type;
            names[index] = take(rest, ' ');
            described[index] = GES_INIT(ges_field);
            described[index].name = part.label.c_str();
            described[index].type = names[index].c_str();
            if (!rest.empty() && !ges_unit_parse(text_of(rest), &described[index].unit)) {
                lines.add("field " + name + "." + part.typed());
            }
        }
        auto definition = GES_INIT(ges_type_definition);
        definition.name = name.c_str();
        definition.fields = described.begin();
        definition.field_count = described.size();
        definition.user = fields.begin();
        definition.get_field = [](void *all, ges_call *call, uint64_t payload, size_t index) {
            Callback &field = *static_cast<Unique<Callback> *>(all)[index].get();
            return field.get(field, call, payload);
        };
        const ges_status code = ges_type_create(&definition, nullptr, type.out());
        return code == GES_OK
                   ? Status()
                   : mistake_in(name,
                                "it and its fields need valid names, and each field one type and a name of its own",
                                code);
    }
};

/// Bindings and their hosts share it. It does not change once it is sealed.
struct Table : Counted {
    List<Unique<EntityType>> types;
    Callbacks callbacks; ///< Functions, commands and events.
    List<Library> libraries;
    Owner<ges_catalog, ges_catalog_release> catalog;
    bool is_sealed = false;
    Status outcome;
    Callbacks refused; ///< Those that came too late. An Event may point to one.

    /// Whether more can be bound. If not, the attempt is the table's failure from now on.
    bool admits(const std::string &text) {
        if (is_sealed && outcome) {
            outcome = mistake_in(text, "the bindings are already in use", GES_ERROR_STATE);
        }
        return !is_sealed;
    }
    Callback &add(Callbacks &list, ges_declaration_kind kind, std::string_view text, Callback *made) {
        Unique<Callback> owned(made);
        owned->kind = kind;
        owned->text = text;
        return *(admits(owned->text) ? list : refused).add(std::move(owned)).get();
    }
    Status seal() {
        if (!is_sealed) {
            outcome = build();
            is_sealed = true;
        }
        return {outcome.code, outcome.reason};
    }
    const Entity *entities() const {
        return types.size() == 0 ? nullptr : types[0].get();
    }

  private:
    Status build() {
        for (size_t index = 0; index < types.size(); index++) {
            types[index]->next = types[(index + 1) % types.size()].get();
        }
        List<std::string> lines;
        List<const ges_type *> made;
        for (const auto &type : types) {
            if (Status status = type->create(lines); !status) {
                return status;
            }
            made.add(type->type.get());
        }
        List<ges_extension> extensions;
        for (const auto &bound : callbacks) {
            if (const char *mistake = bound->parse(entities())) {
                return mistake_in(bound->text, mistake);
            }
            if (bound->kind == GES_DECLARATION_EXTENSION) {
                extensions.add({sizeof(ges_extension), bound->line.c_str(), bound->call, bound.get(), nullptr});
            } else {
                lines.add(bound->line);
            }
        }
        ges_status code = create(made, extensions, lines);
        if (code != GES_OK) {
            return blame(made, code);
        }
        for (const Library library : libraries) {
            const auto own = std::move(catalog);
            code = code != GES_OK ? code : library(own.get(), nullptr, catalog.out());
        }
        return code;
    }

    ges_status create(const List<const ges_type *> &made, const List<ges_extension> &extensions,
                      const List<std::string> &lines) {
        List<ges_declaration> declarations(lines.size());
        for (size_t index = 0; index < lines.size(); index++) {
            declarations[index] = GES_INIT(ges_declaration);
            declarations[index].text = lines[index].c_str();
        }
        auto definition = GES_INIT(ges_catalog_definition);
        definition.types = made.begin();
        definition.type_count = made.size();
        definition.extensions = extensions.begin();
        definition.extension_count = extensions.size();
        definition.declarations = declarations.begin();
        definition.declaration_count = declarations.size();
        catalog = {};
        return ges_catalog_create(&definition, nullptr, catalog.out());
    }

    /// The C API does not say which line it refused, so this adds them one by one.
    Status blame(const List<const ges_type *> &made, ges_status code) {
        List<ges_extension> extensions;
        List<std::string> lines;
        if (create(made, extensions, lines) != GES_OK) {
            return {code, std::string("Cannot bind the types: ") + ges_status_message(code)};
        }
        for (const auto &bound : callbacks) {
            if (bound->kind == GES_DECLARATION_EXTENSION) {
                extensions.add({sizeof(ges_extension), bound->line.c_str(), nullptr, nullptr, nullptr});
            } else {
                lines.add(bound->line);
            }
            if (create(made, extensions, lines) == code) {
                return mistake_in(bound->text,
                                  code == GES_ERROR_DUPLICATE ? "it, or a label of it, is there twice"
                                                              : "a catalog cannot hold it",
                                  code);
            }
        }
        return code;
    }
};

} // namespace detail
} // namespace ges

#endif
