// A trial as the options of an ordinary run.
#pragma once

#include "analysis/verify/search.h"
#include "api/data.h"

namespace sluice::api {

/// `NAME=VALUE`, as `--in` takes it.
std::string optionFor(const verify::Input& input, const Stimulus& stimulus);

/// The options that turn the user's own run into a trial.
Options optionsOf(const verify::Variants& variants, const verify::Trial& trial);
/// The same, and those that make a run show that failure.
Options optionsOf(const verify::Variants& variants, const verify::Finding& finding);

/// A finding's options with the user's own and all inputs, so that nothing else must be given.
Options withAllElse(const Options& own, const VerifyOptions& user, const verify::Question& question,
                    const Stimulus& inputs);

/// Options as the words of a command line.
std::vector<std::string> asWords(const Options& options);

/// What a case must expect in order to fail as the finding does.
Expectation expectationOf(const verify::Finding& finding, const Circuit& circuit,
                          const Expectation& user);

} // namespace sluice::api
