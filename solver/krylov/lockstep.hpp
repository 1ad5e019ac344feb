#pragma once

#include <span>

#include "graphs/core/recorder.hpp"
#include "graphs/core/view.hpp"

// Several solves are recorded one by one, and then woven into one program. That is sound because a loop's steps
// do nothing once it has stopped, which unrolling relies on too.
namespace graphsolve {

/// Marks the place of work that all the programs share.
void record_meeting(Recorder& rec);

/// The programs must differ only in their arguments. Each step is followed by the same step of the others, and
/// a loop goes on while any of theirs would. `at_meeting` records the shared work, for each meeting in turn.
/// `flags` has one for each depth of loops.
Program in_lockstep(std::span<const Program* const> programs, View<Flag> flags,
                    const std::function<void(Recorder&)>& at_meeting);

}  // namespace graphsolve
