#include "engine/tables/entries.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

namespace sluice::engine::tables {
namespace {

constexpr size_t cacheLine = 64;
/// Chunks grow with the tables, up to this size.
constexpr size_t largestChunk = size_t{1} << 18;
/// What a pool keeps for each object, with the room for its growth.
constexpr size_t bytesToFind = 48;

size_t bytesOfRow(const TablePlan& table) {
    return sizeof(void*) << table.inputBits;
}

template <class Type>
void put(std::vector<uint8_t>& bytes, size_t offset, Type value) {
    std::memcpy(&bytes[offset], &value, sizeof(Type)); // NOLINT(bugprone-sizeof-expression)
}

} // namespace

Entries::Entries(const Tasks& tasks, const Plan& plan)
    : tasks_(tasks), plan_(plan), contents_(plan.tables().size()) {
    for (const logic::Node& node : tasks.netlist().nodes)
        values_.push_back(node.op == logic::Op::Constant ? node.value() : 0);
}

const void* Entries::fill(uint32_t number, const void** row, uint32_t column) {
    const TablePlan& table = plan_.tables()[number];
    const uint8_t* known = reinterpret_cast<const uint8_t*>(row) + bytesOfRow(table);
    for (const Signal signal : table.known)
        values_[signal] = *known++;
    if (const TablePlan& last = plan_.tables()[plan_.lastTableOf(table.cluster)];
        last.next == number)
        for (size_t i = 0; i < last.loads.size(); ++i)
            if (last.loads[i].now != logic::noSignal)
                values_[last.loads[i].now] = known[i];
    uint32_t bits = column;
    for (const Signal input : table.inputs) {
        values_[input] = bits & maskOf(tasks_.widthOf(input));
        bits >>= tasks_.widthOf(input);
    }
    evaluate(table.gates);
    if (std::ranges::any_of(table.refusals, [&](Signal s) { return values_[s] != 0; }))
        return nullptr;

    entry_.assign(table.entryBytes, 0);
    writeFields(table, false);
    for (const TablePlan::Count& count : table.counts)
        entry_.push_back(static_cast<uint8_t>(values_[count.when]));
    key_.clear();
    for (const Signal signal : plan_.tables()[table.next].known)
        key_.push_back(static_cast<uint8_t>(values_[signal]));
    for (const TablePlan::Load& load : table.loads)
        key_.push_back(static_cast<uint8_t>(values_[load.next]));
    ++contents_[number].fills;
    return row[column] = finishEntry(number);
}

const void* Entries::entryInto(uint32_t cluster, LimbSpan slots) {
    const TablePlan& table = plan_.tables()[plan_.lastTableOf(cluster)];
    entry_.assign(table.entryBytes + table.counts.size(), 0);
    key_.clear();
    for (const TablePlan::Load& load : table.loads)
        key_.push_back(static_cast<uint8_t>(slots[load.reg]));
    return finishEntry(plan_.lastTableOf(cluster));
}

/// `key_` picks the next row, and `entry_` has all that belongs to this cycle.
const void* Entries::finishEntry(uint32_t number) {
    const TablePlan& table = plan_.tables()[number];
    for (size_t i = 0; i < table.loads.size(); ++i)
        if (table.loads[i].now != logic::noSignal)
            values_[table.loads[i].now] = key_[i];
    evaluate(table.stateGates);
    writeFields(table, true);
    const size_t rowBytes = bytesOfRow(plan_.tables()[table.next]);
    put(entry_, 0, intern(contents_[table.next].rows, rowBytes, freeForRows_).first - rowBytes);

    key_.swap(entry_);
    const size_t room = table.counts.empty() ? 0 : sizeof(Tally);
    const auto [entry, isNew] = intern(contents_[number].entries, room, freeForEntries_);
    if (isNew && room > 0) {
        const auto first = static_cast<uint32_t>(tallies_.size());
        for (size_t i = 0; i < table.counts.size(); ++i)
            if (entry[table.entryBytes + i])
                tallies_.push_back(table.counts[i].tally);
        counters_.push_back(
            {new (entry - room) Tally, first, static_cast<uint32_t>(tallies_.size()) - first});
    }
    return entry;
}

void Entries::evaluate(std::span<const Signal> gates) {
    for (const Signal gate : gates) {
        const logic::Node& node = tasks_.netlist().nodes[gate];
        const auto [a, b, c] = node.fields;
        values_[gate] = isBitwise(node.op) ? evaluateBitwise(node.op, values_[a], values_[b])
                                           : logic::evaluate(node.op, node.width, values_[a],
                                                             values_[b], values_[c]);
    }
}

void Entries::writeFields(const TablePlan& table, bool ofNextCycle) {
    for (const Field& field : table.fields) {
        if (field.ofNextCycle != ofNextCycle)
            continue;
        uint64_t value = 0;
        for (const Field::Part& part : field.parts)
            value |= (values_[part.signal] ^ part.flipped) * part.factor;
        if (field.width <= 8)
            put(entry_, field.offset, static_cast<uint8_t>(value));
        else
            put(entry_, field.offset, static_cast<uint32_t>(value));
    }
}

std::pair<uint8_t*, bool> Entries::intern(Pool& pool, size_t room, std::span<uint8_t>& free) {
    const std::string_view text(reinterpret_cast<const char*>(key_.data()), key_.size());
    const auto fresh = static_cast<uint32_t>(pool.objects.size());
    const uint32_t number =
        pool.numbers.intern(std::hash<std::string_view>()(text), fresh, [&](uint32_t i) {
            return std::equal(key_.begin(), key_.end(), pool.objects[i]);
        });
    if (number != fresh)
        return {pool.objects[number], false};

    // A small object does not straddle two cache lines.
    const size_t size = std::max(room + key_.size(), sizeof(void*));
    const size_t alignment = std::min(std::bit_ceil(size), cacheLine);
    void* start = free.data();
    size_t space = free.size();
    while (!std::align(alignment, size, start, space)) {
        space = std::max(size + cacheLine, std::min(bytes_ / 2, largestChunk));
        start = chunks_.emplace_back(space).data();
        bytes_ += space;
    }
    free = std::span(static_cast<uint8_t*>(start), space).subspan(size);
    bytes_ += bytesToFind;
    pool.objects.push_back(static_cast<uint8_t*>(start) + room);
    std::ranges::copy(key_, pool.objects.back());
    return {pool.objects.back(), true};
}

void Entries::store(uint32_t cluster, const void* entry, std::span<uint64_t> slots) const {
    const TablePlan& table = plan_.tables()[plan_.lastTableOf(cluster)];
    const uint8_t* value =
        *static_cast<const uint8_t* const*>(entry) + bytesOfRow(plan_.tables()[table.next]);
    for (const TablePlan::Load& load : table.loads)
        slots[load.reg] = *value++;
}

void Entries::settleTallies(std::vector<Tally>& into) {
    for (const auto [runs, first, count] : counters_) {
        if (runs->count == 0)
            continue;
        for (const uint32_t tally : std::span(tallies_).subspan(first, count))
            into[tally].add(*runs);
        runs->count = 0;
    }
}

} // namespace sluice::engine::tables
