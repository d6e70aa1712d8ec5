/// Messages and their signatures. Both are immutable and live in a ges_heap, like values.
///
/// Names, labels and tags lose the spaces and tabs around them. A NULL or empty label means `_`, the unlabelled one.
#ifndef GES_MESSAGE_H
#define GES_MESSAGE_H

#include "ges/value.h"

GES_BEGIN_DECLARATIONS

/// A message name and its ordered labels, such as `Hit(target,_)`.
typedef struct ges_signature ges_signature;
/// A signature, a value for each label, and ordered tags.
typedef struct ges_message ges_message;

/// Trims a message name and checks its grammar. The result is a view into `name`; NULL gives empty text.
GES_API ges_status ges_normalize_message_name(const char *name, ges_text *normalized);
/// Trims a label and checks its grammar. The result is a view into `label`, or `_`.
GES_API ges_status ges_normalize_label(const char *label, ges_text *normalized);

/// Makes a signature. It may repeat a label, but then it makes no messages.
GES_API ges_status ges_signature_create(ges_heap *heap, const char *name, const char *const *labels, size_t count,
                                        ges_signature **signature);
/// Makes a signature from text such as `Hit(target, amount)` or `Tick()`.
GES_API ges_status ges_signature_parse(ges_heap *heap, const char *text, ges_signature **signature);
/// Makes a borrowed signature the caller's own.
GES_API ges_status ges_signature_keep(ges_heap *heap, const ges_signature *signature, ges_signature **kept);
/// Releases a signature that the caller made or kept.
GES_API void ges_signature_release(ges_signature *signature);
/// The message name.
GES_API const char *ges_signature_name(const ges_signature *signature);
/// The canonical text, without spaces: `Hit(target,amount)`.
GES_API const char *ges_signature_id(const ges_signature *signature);
/// The number of labels.
GES_API size_t ges_signature_count(const ges_signature *signature);
/// The label at an index from 0, or NULL past the end.
GES_API const char *ges_signature_label(const ges_signature *signature, size_t index);
/// Whether a message has this name and these labels.
GES_API bool ges_signature_matches(const ges_signature *signature, const ges_message *message);
/// The signature as a borrowed Handler value, for ges_value_equal, ges_value_hash and use inside other values.
GES_API ges_value ges_signature_value(const ges_signature *signature);
/// The signature in a Handler value, or NULL.
GES_API const ges_signature *ges_value_signature(ges_value value);

/// Makes a message without tags from one value for each label.
GES_API ges_status ges_message_create(ges_heap *heap, const ges_signature *signature, const ges_value *arguments,
                                      size_t count, ges_message **message);
/// Makes a message with the tags of `message` and then those of `tags` that it lacks. A `#` before a tag is optional.
GES_API ges_status ges_message_with_tags(ges_heap *heap, const ges_message *message, const char *const *tags,
                                         size_t count, ges_message **tagged);
/// Makes a borrowed message the caller's own.
GES_API ges_status ges_message_keep(ges_heap *heap, const ges_message *message, ges_message **kept);
/// Releases a message that the caller made or kept.
GES_API void ges_message_release(ges_message *message);
/// The message's name and labels.
GES_API const ges_signature *ges_message_signature(const ges_message *message);
/// The message's name.
GES_API const char *ges_message_name(const ges_message *message);
/// The number of arguments.
GES_API size_t ges_message_count(const ges_message *message);
/// The argument at an index from 0, or Nothing past the end.
GES_API ges_value ges_message_argument(const ges_message *message, size_t index);
/// All ges_message_count arguments in order.
GES_API const ges_value *ges_message_arguments(const ges_message *message);
/// Looks an argument up by its label. False if it is absent.
GES_API bool ges_message_find(const ges_message *message, const char *label, ges_value *found);
/// The number of tags.
GES_API size_t ges_message_tag_count(const ges_message *message);
/// The tag at an index from 0, without its `#`, or NULL past the end.
GES_API const char *ges_message_tag(const ges_message *message, size_t index);
/// Whether the message carries a tag.
GES_API bool ges_message_has_tag(const ges_message *message, const char *tag);
/// The message as a borrowed value, for ges_value_equal, ges_value_hash, ges_value_write and use inside other values.
GES_API ges_value ges_message_value(const ges_message *message);
/// The message in a Message value, or NULL.
GES_API const ges_message *ges_value_message(ges_value value);

GES_END_DECLARATIONS

#endif
