#include "rtl/modules.h"

#include "support/cores.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

/// Raise it when the same RTL would give another entry, as with another script or repair.
constexpr int cacheFormat = 1;
/// An entry that starts with this is the tools' refusal.
constexpr char failureMark = '!';

/// To start the tools takes longer than a small unit does. A large one gains nothing from company.
constexpr size_t mostInBatch = 24;
constexpr size_t largeBytes = 100'000;

using Batch = std::vector<const Part*>;

std::vector<Batch> batchesOf(const std::vector<const Part*>& parts) {
    const size_t most =
        std::clamp<size_t>((parts.size() + usableCores() - 1) / usableCores(), 1, mostInBatch);
    std::vector<Batch> alone;
    std::vector<Batch> shared;
    for (const Part* part : parts) {
        // One file can be there both with its cores and without.
        const auto clashes = [&](const Part* other) {
            return other->file() == part->file() &&
                   other->needs->files[0].source != part->needs->files[0].source;
        };
        const auto takes = [&](const Batch& batch) {
            return batch.size() < most && batch[0]->language == part->language &&
                   std::ranges::none_of(batch, clashes);
        };
        if (!part->cut || part->needs->bytes() > largeBytes || !part->needs->complete)
            alone.push_back({part});
        else if (const auto batch = std::ranges::find_if(shared, takes); batch != shared.end())
            batch->push_back(part);
        else
            shared.push_back({part});
    }
    alone.insert(alone.end(), shared.begin(), shared.end());
    return alone;
}

} // namespace

std::string Modules::keyOf(const Part& part) {
    const std::lock_guard lock(mutex_);
    std::string& tools = tools_[part.language];
    if (tools.empty())
        tools = identifyTools(part.language);
    const auto [known, isNew] = keys_.try_emplace(part.identity());
    if (isNew)
        known->second = digestOf(fmt::format("{} {} {}", cacheFormat, tools, known->first));
    return known->second;
}

void Modules::prepare(const std::vector<const Part*>& parts, const Progress& progress) {
    std::map<std::string, const Part*> missing;
    for (const Part* part : parts) {
        const std::string key = keyOf(*part);
        if (entries_.contains(key) || missing.contains(key))
            continue;
        if (auto entry = cache_.get(key))
            entries_[key] = std::move(*entry);
        else
            missing[key] = part;
    }

    std::vector<const Part*> wanted;
    wanted.reserve(missing.size());
    for (const auto& [key, part] : missing)
        wanted.push_back(part);
    const std::vector<Batch> batches = batchesOf(wanted);
    onAllCores(batches.size(), "reading RTL", progress,
               [&](size_t number, const std::atomic<bool>& cancelled) {
                   std::vector<Synthesised> results = synthesise(batches[number], cancelled);
                   for (size_t i = 0; i < results.size(); ++i) {
                       const auto* failure = std::get_if<ToolFailure>(&results[i]);
                       std::string entry = failure ? failureMark + failure->text
                                                   : std::move(std::get<std::string>(results[i]));
                       const std::string key = keyOf(*batches[number][i]);
                       cache_.put(key, entry);
                       const std::lock_guard lock(mutex_);
                       entries_[key] = std::move(entry);
                   }
               });
    if (!batches.empty())
        cache_.trim();
}

Module Modules::get(const Part& part) {
    const std::string& entry = entries_.at(keyOf(part));
    if (entry.starts_with(failureMark))
        throw ToolFailure{entry.substr(1)};
    Module module = readModule(entry);
    for (Module::Port& port : module.ports)
        port.name = canonical(port.name, part.language);
    return module;
}

} // namespace sluice::rtl
