/// A host that is wired to an engine's bindings. Each method is the C function of that name, unless it says otherwise.
#ifndef GES_CPP_HOST_HPP
#define GES_CPP_HOST_HPP

#include "ges/cpp/bindings.hpp"

namespace ges {

/// Owns a host. It can be moved, and keeps its bindings' functions alive. An empty one refuses every call.
class Host {
  public:
    /// Builds a host with the bindings' catalog and handlers. `config` may give it a seed, limits or a fixed block.
    static Result<Host> create(Bindings &bindings, ges_host_config config = GES_INIT(ges_host_config));

    /// For the rest of the C API.
    ges_host *get() const {
        return host.get();
    }

    /// With a `part`, the program is confined to that part of the state.
    Result<Instance> load(const Program &program, const char *part = nullptr, int32_t priority = 0) {
        Result<Instance> loaded;
        loaded.code = ges_host_load(get(), program.get(), priority, loaded->out(), loaded.diagnostic.out());
        if (loaded && part != nullptr && (loaded.code = ges_instance_confine(loaded->get(), part)) != GES_OK) {
            ges_instance_detach(loaded->get());
            ges_instance_unload(loaded->get());
            *loaded = Instance();
        }
        return loaded;
    }
    static Status reload(const Instance &instance, const Program &program) {
        Status status;
        status.code = ges_instance_reload(instance.get(), program.get(), status.diagnostic.out());
        return status;
    }
    /// Empties the instance too. An empty one is left alone.
    static Status unload(Instance &instance) {
        Status status = instance.get() != nullptr ? ges_instance_unload(instance.get()) : GES_OK;
        if (status) {
            instance = Instance();
        }
        return status;
    }
    Run start() {
        return pump(ges_host_start);
    }

    /// Queues an event. Before the start it fails with GES_ERROR_STATE.
    template <class... Types> Status send(Event<Types...> event, detail::Given<Types>... given) {
        bool accepted = true;
        const ges_status code = with_arguments(
            event,
            [&](const ges_signature *signature, const ges_value *values) {
                return ges_host_send(get(), signature, values, sizeof...(Types), &accepted);
            },
            given...);
        return queued(code, accepted);
    }
    /// Sends an event and runs until no message is due.
    template <class... Types> Run call(Event<Types...> event, detail::Given<Types>... given) {
        return Run(std::in_place, [&](ges_run_result *result) {
            return with_arguments(
                event,
                [&](const ges_signature *signature, const ges_value *values) {
                    return ges_host_call(get(), signature, values, sizeof...(Types), result);
                },
                given...);
        });
    }
    /// Makes an event's message in the host's heap, to send later.
    template <class... Types> Result<Message> message(Event<Types...> event, detail::Given<Types>... given) {
        Result<Message> made;
        made.code = with_arguments(
            event,
            [&](const ges_signature *signature, const ges_value *values) {
                return ges_message_create(heap, signature, values, sizeof...(Types), made->out());
            },
            given...);
        return made;
    }
    /// Queues a message with further tags.
    Status send(const Message &sent, std::initializer_list<const char *> tags = {}) {
        Message tagged;
        bool accepted = true;
        ges_status code = tags.size() == 0 ? GES_OK
                                           : ges_message_with_tags(ges_host_heap(get()), sent.get(), tags.begin(),
                                                                   tags.size(), tagged.out());
        code = code != GES_OK ? code : ges_host_receive(get(), tags.size() == 0 ? sent.get() : tagged.get(), &accepted);
        return queued(code, accepted);
    }

    /// Takes any std::chrono::duration, and rounds it to microseconds.
    template <class Duration> Status advance_clock(Duration time) {
        using Period = typename Duration::period;
        int64_t microseconds = 0;
        const bool fits =
            detail::narrow(static_cast<double>(time.count()) * (1e6 * Period::num / Period::den), microseconds);
        return fits ? ges_host_advance_clock(get(), microseconds) : GES_ERROR_ARGUMENT;
    }
    Run execute_frame(int64_t opcode_budget) {
        return Run(std::in_place,
                   [&](ges_run_result *result) { return ges_host_execute_frame(get(), opcode_budget, result); });
    }
    Run run_to_completion() {
        return pump(ges_host_run_to_completion);
    }
    Run finish_handler() {
        return pump(ges_host_finish_handler);
    }

    /// Gives nothing unless the key has a value that fits T.
    template <class T> std::optional<T> read_state(std::string_view key, const Site &site = Site()) {
        ges_value value;
        const ges_status code = ges_host_read_state(get(), nullptr, detail::text_of(key), &value);
        return code == GES_OK ? read<T>(value, with_entities(site)) : std::nullopt;
    }
    template <class T> Status write_state(std::string_view key, const T &value, const Site &site = Site()) {
        auto made = make(value, with_entities(site), ges_host_heap(get()));
        return made ? ges_host_write_state(get(), nullptr, detail::text_of(key), made->get()) : made.code;
    }
    Status mount(std::string_view key, const Value &data) {
        return ges_host_mount(get(), detail::text_of(key), data.get());
    }

    /// An entity is saved as its handle, so save its store too.
    Result<std::string> save() {
        Result<std::string> bytes;
        bytes.code = ges_host_save(get(), nullptr, detail::append, &*bytes, bytes.diagnostic.out());
        return bytes;
    }
    Status restore(std::string_view bytes) {
        Status status;
        status.code =
            ges_host_restore(get(), detail::text_of(bytes).data, bytes.size(), nullptr, status.diagnostic.out());
        return status;
    }
    Result<uint64_t> state_hash() {
        Result<uint64_t> hash;
        hash.code = ges_host_state_hash(get(), nullptr, &*hash);
        return hash;
    }
    /// Fills an empty snapshot, or overwrites one of this host's.
    Status snapshot(Snapshot &into) {
        return ges_host_snapshot(get(), into.out());
    }
    Status rewind(const Snapshot &to, bool *exact = nullptr) {
        return ges_host_rewind(get(), to.get(), exact);
    }

  private:
    /// An event's signature in the host's own heap, which is the quickest way in.
    struct Prepared {
        const detail::Declaration *declaration = nullptr;
        Owner<ges_signature, ges_signature_release> signature;
    };

    template <class Use, class... Types>
    ges_status with_arguments(Event<Types...> event, Use use, const Types &...given) {
        if (GES_PRIVATE_SELDOM(event.index >= events.size() || events[event.index].declaration != event.declaration)) {
            return GES_ERROR_ARGUMENT;
        }
        const detail::Arguments<Types...> made(*event.declaration, heap, given...);
        return made.status != GES_OK ? made.status : use(events[event.index].signature.get(), made.values);
    }
    Run pump(ges_status (*step)(ges_host *, ges_run_result *)) {
        return Run(std::in_place, [&](ges_run_result *result) { return step(get(), result); });
    }
    ges_status queued(ges_status code, bool accepted) const {
        return GES_PRIVATE_SELDOM(!accepted) && code == GES_OK && !ges_host_is_ready(get()) ? GES_ERROR_STATE : code;
    }
    Site with_entities(Site site) const {
        site.entity = table.get() != nullptr ? table->entities() : nullptr;
        return site;
    }

    detail::Shared<detail::Table> table;
    Owner<ges_host, ges_host_destroy> host;
    ges_heap *heap = nullptr;
    detail::List<Prepared> events;
};

inline Result<Host> Host::create(Bindings &bindings, ges_host_config config) {
    Result<Host> result = bindings.table->seal();
    if (!result) {
        return result;
    }
    if (config.catalog != nullptr) {
        return Status(GES_ERROR_ARGUMENT, "The catalog comes from the bindings. Add to it with Bindings::use.");
    }
    Host made;
    made.table = detail::share(*bindings.table.get());
    config.catalog = made.table->catalog.get();
    result.code = ges_host_create(&config, made.host.out());
    made.heap = result ? ges_host_heap(made.get()) : nullptr;
    for (const auto &bound : made.table->callbacks) {
        Prepared &prepared = made.events.add();
        prepared.declaration = bound.get();
        if (result && bound->kind == GES_DECLARATION_EVENT) {
            result.code = ges_signature_keep(made.heap, bound->shared.get(), prepared.signature.out());
        } else if (result && bound->kind == GES_DECLARATION_COMMAND) {
            result.code = ges_host_on(made.get(), bound->signature.c_str(), bound->handle, bound.get());
        }
    }
    if (result) {
        *result = std::move(made);
    }
    return result;
}

} // namespace ges

#endif
