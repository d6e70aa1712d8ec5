/// A binding's text, such as `Move(unit, by: meter)`, joined with its C++ types into a line of the catalog.
#ifndef GES_CPP_DECLARATION_HPP
#define GES_CPP_DECLARATION_HPP

#include "ges/cpp/entities.hpp"

namespace ges::detail {

using TypeName = std::string (*)(Site &);

inline std::string_view trim(std::string_view text) {
    const size_t start = text.find_first_not_of(' ');
    return start == text.npos ? "" : text.substr(start, text.find_last_not_of(' ') + 1 - start);
}

/// Takes what comes before a separator, and the separator, off the text.
inline std::string_view take(std::string_view &text, char separator) {
    const size_t end = text.find(separator);
    const std::string_view before = trim(text.substr(0, end));
    text = end == text.npos ? "" : trim(text.substr(end + 1));
    return before;
}

/// A field, parameter or result.
struct Part {
    TypeName type_name = nullptr;
    Site site;
    std::string label;
    std::string type;

    /// Reads `label`, `label: unit` or `label: Point unit`, and gives what is wrong with it or null.
    const char *parse(std::string_view text, const Entity *entities) {
        label = take(text, ':');
        const bool is_point = text.substr(0, text.find(' ')) == "Point";
        if (is_point) {
            take(text, ' ');
        }
        ges_unit unit = GES_UNIT_NONE;
        if (!text.empty() && !ges_unit_parse(text_of(text), &unit)) {
            return "a colon must be followed by a unit, `Point` or both";
        }
        site = Site(unit);
        site.is_point = is_point;
        site.entity = entities;
        type = type_name != nullptr ? type_name(site) : "";
        if (site.is_unbound) {
            return "it uses a class that has neither Bindings::type nor a ges::Convert";
        }
        const bool misses_point = is_point && type != "Map" && type.find("Point") == type.npos;
        return misses_point || (unit != GES_UNIT_NONE && !site.is_measured)
                   ? "a C++ type cannot have that unit or be a Point"
                   : nullptr;
    }
    std::string typed() const {
        return type.empty() ? label : label + ": " + type;
    }
};

/// A field, function, command or event.
struct Declaration {
    ges_declaration_kind kind = 0;
    std::string text; ///< As it was bound.
    List<Part> parameters;
    Part result;
    std::string signature;                              ///< With labels alone.
    std::string line;                                   ///< With types.
    Owner<ges_signature, ges_signature_release> shared; ///< A message's.

    Declaration() = default;
    Declaration(const Declaration &) = delete;
    Declaration &operator=(const Declaration &) = delete;
    virtual ~Declaration() = default;

    /// Gives what is wrong with the text, or null.
    const char *parse(const Entity *entities) {
        if (kind == GES_DECLARATION_FIELD) {
            return result.parse(text, entities);
        }
        std::string_view rest = text;
        if (rest.find('(') > rest.find(')') || rest.find(')') == rest.npos) {
            return "it needs parentheses";
        }
        signature = line = std::string(take(rest, '(')) + "(";
        std::string_view labels = take(rest, ')');
        for (Part &part : parameters) {
            if (labels.empty()) {
                return "it has fewer labels than C++ parameters";
            }
            if (const char *mistake = part.parse(take(labels, ','), entities)) {
                return mistake;
            }
            const char *comma = &part == parameters.begin() ? "" : ", ";
            signature += comma + part.label;
            line += comma + part.typed();
        }
        if (!labels.empty()) {
            return "it has more labels than C++ parameters";
        }
        signature += ")";
        line += ")";
        if (kind == GES_DECLARATION_EXTENSION) {
            const char *mistake = result.parse(rest, entities);
            line += result.typed();
            return mistake;
        }
        line = (kind == GES_DECLARATION_EVENT ? "event " : "command ") + line + " " + std::string(rest);
        return ges_signature_parse(nullptr, signature.c_str(), shared.out()) == GES_OK ? nullptr
                                                                                       : "it is no valid message";
    }
};

} // namespace ges::detail

#endif
