#include "values/formats.h"

#include "support/text.h"
#include "values/dat.h"
#include "values/npy.h"
#include "values/table.h"

namespace sluice::values {
namespace {

template <char separator>
std::string writeSeparated(WordSpan values, const Type& type, std::span<const int64_t> shape) {
    return writeTable(values, type, shape, separator);
}

} // namespace

Given readValues(const std::shared_ptr<const Source>& source) {
    const std::string_view bytes = source->text();
    if (bytes.starts_with("PK\3\4"))
        fail({},
             "{} is a zip archive, such as .npz or .xlsx; save one array as .npy, or one sheet as "
             "CSV",
             source->name());
    if (bytes.starts_with(npyMagic) || lowerCase(source->name()).ends_with(".npy"))
        return readNpy(*source);
    const bool marked =
        bytes.find("runtime]]") != bytes.npos || bytes.find("transaction]]") != bytes.npos;
    return marked ? readDat(source) : readTable(source);
}

ValueWriter writerFor(const std::filesystem::path& path, const Type& type, Location where) {
    const std::string extension = lowerCase(path.extension().string());
    if ((extension == ".npy" && !npyHolds(type)) || (extension == ".dat" && type.isComposite()))
        fail(where, "{}: a {} file cannot hold values of type {}; use .csv or .txt", path.string(),
             extension, type.spelling());
    if (extension == ".npy")
        return writeNpy;
    if (extension == ".dat")
        return [](WordSpan values, const Type& of, std::span<const int64_t>) {
            return writeDat(values, of);
        };
    if (extension == ".csv")
        return writeSeparated<','>;
    if (extension == ".tsv")
        return writeSeparated<'\t'>;
    if (extension != ".txt" && !extension.empty())
        fail(where, "{}: the name of a file of values must end in .npy, .csv, .tsv, .txt or .dat",
             path.string());
    return writeSeparated<' '>;
}

} // namespace sluice::values
