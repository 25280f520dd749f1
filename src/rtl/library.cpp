#include "rtl/library.h"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>

#include "rtl/cache.h"
#include "rtl/structure.h"
#include "sluice/files.h"
#include "support/text.h"

namespace sluice::rtl {

namespace {

bool mentionsValid(std::string_view text) {
    return lowerCase(text).find("valid") != std::string::npos;
}

/// A core from a library has no port for a valid, though its enable may be a signal with such a
/// name.
bool isCore(const Instance& instance, const HdlWords& words, std::string_view text) {
    if (!mentionsValid(text.substr(instance.begin, instance.end - instance.begin)))
        return true;
    for (size_t at = 0; at < words.size(); ++at)
        if ((words.is(at, "entity") || words.is(at, "module")) &&
            words.name(at + 1) == instance.module)
            return false;
    return std::ranges::none_of(instance.ports, [](const Instance::Port& port) {
        return port.formal.empty() || mentionsValid(port.formal);
    });
}

HdlFile withoutCores(HdlFile file) {
    std::string text(file.source->text());
    const HdlWords words(file.source->text(), file.language);
    for (const Instance& instance : findInstances(words))
        if (isCore(instance, words, file.source->text()))
            blank(text, instance.begin, instance.end);
    file.source = std::make_shared<Source>(file.source->name(), std::move(text));
    return file;
}

/// Whether that word may name a module or a package.
bool mayBeUse(const HdlWords& words, size_t at) {
    if (words.language() == Language::Verilog)
        return isIdentifier(words[at + 1]) || words.is(at + 1, "#") || words.is(at + 1, ":");
    return (words.is(at - 1, ".") && words.is(at - 2, "work")) || words.is(at + 2, "map") ||
           (words.is(at - 1, "entity") && words.is(at - 2, ":"));
}

std::string digestOfFiles(const std::vector<HdlFile>& files, const std::string& module) {
    std::string all;
    for (const HdlFile& file : files)
        all.append(file.includedAs).append(1, '\0').append(file.source->text()).append(1, '\0');
    if (module.starts_with("handshake_")) // Dynamatic numbers these anew for each kernel
        boost::replace_all(all, module, "\1");
    return digestOf(all);
}

void addIncluded(const HdlFile& file, const HdlWords& words, std::vector<HdlFile>& files,
                 InputFiles& inputs) {
    for (size_t at = 0; file.language == Language::Verilog && at < words.size(); ++at) {
        if (!words.is(at - 1, "include") && !words[at - 2].starts_with("readmem"))
            continue;
        const std::filesystem::path name =
            std::filesystem::path(trim(words[at], "\"")).lexically_normal();
        const std::filesystem::path path =
            std::filesystem::path(file.source->name()).parent_path() / name;
        std::error_code error;
        if (name.is_relative() && !name.string().starts_with("..") &&
            is_regular_file(path, error) &&
            std::ranges::count(files, name.string(), &HdlFile::includedAs) == 0)
            files.push_back({inputs.read(path), Language::Verilog, name.string()});
    }
}

} // namespace

std::optional<Language> languageOf(const std::filesystem::path& path) {
    const std::string extension = lowerCase(path.extension().string());
    if (extension == ".vhd" || extension == ".vhdl")
        return Language::Vhdl;
    return extension == ".v" || extension == ".sv" || extension == ".vh" || extension == ".svh"
               ? std::optional(Language::Verilog)
               : std::nullopt;
}

size_t Needs::bytes() const {
    size_t sum = 0;
    for (const HdlFile& file : files)
        sum += file.source->text().size();
    return sum;
}

Library::Library(std::vector<HdlFile> files) : files_(std::move(files)) {
    std::vector<std::pair<std::string, size_t>> bodies;
    for (size_t i = 0; i < files_.size(); ++i) {
        const auto& [source, language, includedAs] = files_[i];
        const HdlWords words(source->text(), language);
        const bool vhdl = language == Language::Vhdl;
        bool declares = false;
        for (size_t at = 0; at < words.size(); ++at) {
            const bool opens = words.is(at, vhdl ? "entity" : "module") || words.is(at, "package");
            if (opens && (!vhdl || words.is(at + 2, "is")) && isIdentifier(words[at + 1])) {
                places_.try_emplace({words.name(at + 1), language}, std::vector{i});
                declares = true;
            } else if (vhdl && words.is(at + 1, "is") &&
                       (words.is(at - 1, "body") || words.is(at - 3, "architecture"))) {
                bodies.emplace_back(words.name(at), i);
            }
        }
        if (!vhdl && !declares && source->text().find("`define") != std::string_view::npos)
            ofMacros_.push_back(i);
    }

    // A body in another file counts only if the declaration's own file has none.
    for (const auto& [name, file] : bodies)
        if (const auto place = places_.find({name, Language::Vhdl});
            place != places_.end() &&
            std::ranges::count(bodies, std::pair(name, place->second[0])) == 0)
            place->second.push_back(file);
}

const HdlFile* Library::find(std::string_view module, Language preferred) const {
    for (const Language language :
         {preferred, preferred == Language::Vhdl ? Language::Verilog : Language::Vhdl})
        if (const auto place = places_.find({canonical(module, language), language});
            place != places_.end())
            return &files_[place->second[0]];
    return nullptr;
}

/// What `` `include `` and `$readmemh` name, if it lies beside the file or below it.
void readIncluded(std::vector<HdlFile> files, InputFiles& inputs) {
    for (size_t next = 0; next < files.size(); ++next)
        if (const HdlFile file = files[next]; file.language == Language::Verilog)
            addIncluded(file, HdlWords(file.source->text(), file.language), files, inputs);
}

std::shared_ptr<const Needs> Library::needsOf(const std::string& module, Language language,
                                              bool cores) {
    std::shared_ptr<const Needs>& known = needs_[{module, language, cores}];
    if (known)
        return known;

    Needs needs;
    std::vector<bool> taken(files_.size());
    const auto take = [&](const std::vector<size_t>& some) {
        for (const size_t i : some) {
            if (!taken[i])
                needs.files.push_back(cores || !needs.files.empty() ? files_[i]
                                                                    : withoutCores(files_[i]));
            taken[i] = true;
        }
    };
    take(places_.at({module, language}));
    if (language == Language::Verilog)
        take(ofMacros_);
    for (size_t next = 0; next < needs.files.size(); ++next) {
        const HdlFile file = needs.files[next];
        const HdlWords words(file.source->text(), language);
        for (size_t at = 0; at < words.size(); ++at)
            if (const auto place =
                    mayBeUse(words, at) ? places_.find({words.name(at), language}) : places_.end();
                place != places_.end())
                take(place->second);
        for (const Instance& instance : findInstances(words))
            needs.complete &= places_.contains({instance.module, language});
        InputFiles known; // by `readIncluded`
        addIncluded(file, words, needs.files, known);
    }
    needs.digest = digestOfFiles(needs.files, module);
    return known = std::make_shared<Needs>(std::move(needs));
}

} // namespace sluice::rtl
