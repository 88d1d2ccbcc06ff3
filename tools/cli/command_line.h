#pragma once

#include <string>
#include <string_view>

#include "tools/cli/verb.h"

namespace millrace {

inline constexpr std::string_view kProgramSummary =
    "splits, routes and acts on broker messages, and loses none";

// Runs the verb that the words name, and gives the exit status. With `ownFile`, every verb that
// takes a FILE gets that one.
int runCommandLine(int count, char** words, const std::string& ownFile = {});

// The verb's own arguments, and for one that reads a definition those that all such verbs take.
Arguments argumentsOf(Verb& verb);

}  // namespace millrace
