#include "builder/body.h"
#include "support/limits.h"
#include "support/text.h"

namespace sluice::build {
namespace {

using Storage = Body::Storage;

Type arrayOf(size_t words, std::string_view type) {
    if (words > limits::memoryWords)
        reject("a memory of {} is over the limit of {}", counted(words, "word"),
               grouped(limits::memoryWords));
    return Type::memref({static_cast<int64_t>(words)}, typeNamed(type));
}

Memory addMemory(const std::shared_ptr<Body>& body, Storage memory) {
    body->requireCirct("memories");
    if (memory.element.limbs() == 0)
        reject("a memory cannot hold {}", nameOf(memory.element));
    if (!memory.name.empty() && std::ranges::count(body->memories, memory.name, &Storage::name) > 0)
        reject("@{} has a memory called {} already", body->name, memory.name);
    body->memories.push_back(std::move(memory));
    return {body, body->memories.size() - 1};
}

Channel indexOf(const Channel& address) {
    if (!typeOf(address).isIntegral())
        reject("an address is an integer, not {}", address.type());
    return address.to("index");
}

} // namespace

Channel Function::memref(std::string_view name, size_t words, std::string_view type,
                         const Where& where) const {
    const From here(where);
    return body_->addInput(name, arrayOf(words, type));
}

Memory Function::memory(size_t words, std::string_view type, const Where& where) const {
    const From here(where);
    return addMemory(
        body_, {Storage::Kind::Local, "", arrayOf(words, type).element(), currentOrigin(), words});
}

Memory Function::array(std::string_view name, size_t words, std::string_view type,
                       const Where& where) const {
    const From here(where);
    return addMemory(body_, {Storage::Kind::Argument, std::string(name), typeNamed(type),
                             currentOrigin(), words, memref(name, words, type).id()});
}

Memory Function::outside(std::string_view name, std::string_view type, const Where& where) const {
    const From here(where);
    requireName(name);
    return addMemory(body_,
                     {Storage::Kind::Outside, std::string(name), typeNamed(type), currentOrigin()});
}

std::pair<Channel, Channel> Memory::addLoad(const std::optional<Channel>& control,
                                            const Channel& address) const {
    Storage& memory = body_->memories[index_];
    const Channel index = indexOf(address);
    if (control)
        requireType(*control, Type::none(), "the control of a load");
    if (memory.kind == Storage::Kind::Outside) {
        const std::string port = fmt::format("{}_ld{}", memory.name, memory.loaded.size());
        body_->addOutput(port + ".addr", control ? index.paced(*control) : index);
        const Channel word = body_->addInput(port + ".data", memory.element);
        memory.loaded.push_back(word.id());
        return {word, control ? body_->addInput(port + ".done", Type::none()) : Channel()};
    }
    const Channel loaded = body_->channel(memory.element).named("loaded");
    const Channel done = body_->channel(Type::none()).named("read");
    const Channels results =
        body_->add("load [$] $, $ : index, " + memory.element.spelling(),
                   {index, loaded, control ? *control : Function(body_).source()},
                   {memory.element, Type::index()});
    memory.loaded.push_back(loaded.id());
    memory.loadsDone.push_back(done.id());
    memory.loadInputs.push_back(results[1].named("request").id());
    return {results[0], done};
}

Channel Memory::addStore(const std::optional<Channel>& control, const Channel& address,
                         const Operand& word) const {
    Storage& memory = body_->memories[index_];
    const Channel index = indexOf(address);
    const Channel data = channelOf(*body_, word, memory.element, "this memory");
    if (control)
        requireType(*control, Type::none(), "the control of a store");
    Channel done;
    if (memory.kind == Storage::Kind::Outside) {
        const std::string port = fmt::format("{}_st{}", memory.name, memory.storesDone.size());
        body_->addOutput(port, tupleOf({control ? index.paced(*control) : index, data}));
        done = body_->addInput(port + ".done", Type::none());
    } else {
        for (const Channel& request :
             body_->add("store [$] $, $ : index, " + memory.element.spelling(),
                        {index, data, control ? *control : Function(body_).source()},
                        {memory.element, Type::index()}))
            memory.storeInputs.push_back(request.id());
        done = body_->channel(Type::none()).named("stored");
    }
    memory.storesDone.push_back(done.id());
    return done;
}

Channel Memory::load(const Channel& address, const Where& where) const {
    const From here(where);
    return addLoad({}, address).first;
}

std::pair<Channel, Channel> Memory::loadAfter(const Channel& control, const Channel& address,
                                              const Where& where) const {
    const From here(where);
    return addLoad(control, address);
}

Channel Memory::store(const Channel& address, const Operand& word) const {
    const From here(word.place);
    return addStore({}, address, word);
}

Channel Memory::storeAfter(const Channel& control, const Channel& address,
                           const Operand& word) const {
    const From here(word.place);
    return addStore(control, address, word);
}

} // namespace sluice::build
