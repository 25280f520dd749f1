#include "api/session.h"

namespace sluice {

Simulator::Simulator(const Design& design, const Options& options)
    : Simulator(std::make_unique<Session>(design.data_, settingsAfter(*design.data_, options))) {
    api::refuseJobOptions(options);
}

Simulator::Simulator(std::unique_ptr<Session> session) : session_(std::move(session)) {}
Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

void Simulator::set(std::string_view name, std::string_view value) {
    set(name, Values::read(value));
}

void Simulator::set(std::string_view name, const Values& values) {
    api::Settings& settings = session_->settingsFor("an input");
    settings.inputs.push_back({std::string(name), givenOf(values)});
    settings.files.add(values.files());
}

void Simulator::setNumbers(std::string_view name, const Values::Numbers& numbers, bool list) {
    session_->settingsFor("an input").inputs.push_back({std::string(name), givenOf(numbers, list)});
}

void Simulator::open(std::string_view port) {
    session_->settingsFor("an open port").openPorts.emplace_back(port);
}

void Simulator::open() {
    session_->openAll();
}

void Simulator::writeWaveform(const std::filesystem::path& path) {
    api::applyOption(session_->settingsFor("a waveform"), {"vcd", path.string(), {}});
}

void Simulator::onTransfer(std::string_view channel,
                           std::function<void(int64_t, const Values&)> callback) {
    session_->follow(session_->channel(channel), std::move(callback));
}

void Simulator::push(std::string_view argument, std::string_view value) {
    push(argument, Values::read(value));
}

void Simulator::push(std::string_view argument, const Values& tokens) {
    session_->push(argument, givenOf(tokens));
}

void Simulator::push(std::string_view argument) {
    push(argument, makeValues(Type::none(), 1, LimbSpan()));
}

void Simulator::pushNumbers(std::string_view argument, const Values::Numbers& numbers) {
    session_->push(argument, givenOf(numbers, false));
}

uint64_t Simulator::waiting(std::string_view argument) {
    Run& run = session_->run();
    return run.ports().left(run.engine().state(), session_->argument(argument));
}

void Simulator::close(std::string_view argument) {
    session_->act(Acts::Kind::Close, session_->openArgument(argument));
}

void Simulator::hold(std::string_view result, bool held) {
    Run& run = session_->run();
    const size_t index = requireResult(run.circuit(), result);
    if (!run.stimulus().results[index].open)
        fail({}, "{} is not open", result);
    if (!run.status())
        session_->act(held ? Acts::Kind::Hold : Acts::Kind::Release, index);
}

std::optional<Values> Simulator::pull(std::string_view result, uint64_t cycles) {
    return session_->pull(requireResult(session_->run().circuit(), result), cycles);
}

void Simulator::closeAll() {
    session_->closeAll();
}

Status Simulator::run() {
    closeAll();
    return step(UINT64_MAX).value_or(Status::Limit);
}

std::optional<Status> Simulator::step(uint64_t cycles) {
    return session_->step(cycles);
}

Simulator::Snapshot Simulator::snapshot() {
    return Snapshot(std::make_shared<Snapshot::Data>(session_->save()));
}

void Simulator::restore(const Snapshot& snapshot) {
    session_->restore(*snapshot.data_);
}

uint64_t Simulator::cycles() {
    return session_->cycles();
}

ChannelState Simulator::channel(std::string_view name) {
    const ChannelId channel = session_->channel(name);
    Run& run = session_->run();
    const units::Link& link = run.model().hardware().link(channel);
    const bool valid = run.value(link.valid) != 0;
    const Limbs token = valid ? run.limbs(link.data) : Limbs();
    return {valid, run.value(link.ready) != 0,
            makeValues(run.circuit().channels[channel].type, valid ? 1 : 0, token)};
}

Values Simulator::result(std::string_view name) {
    Run& run = session_->run();
    const size_t index = requireResult(run.circuit(), name);
    return tokensOf(run.circuit().results[index], run.record().deliveries[index], false);
}

Values Simulator::memory(std::string_view name) {
    Run& run = session_->run();
    const MemoryId memory = requireMemory(run.circuit(), name, {});
    return wordsOf(run.circuit().memories[memory], run.stimulus().memories[memory].shape,
                   std::make_shared<Words>(run.contents(memory)));
}

std::vector<Diagnostic> Simulator::diagnostics() {
    return session_->diagnostics();
}

} // namespace sluice
