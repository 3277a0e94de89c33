// Lets threads meet at a barrier or a warp function that each reaches in its own branch.
//
// A wavefront runs one side of a branch to its end before the other. So the branches go into a loop: each
// thread notes its place and leaves for the loop's end, where all make one call, and then goes back.
#ifndef ASTPORT_MEETINGS_H
#define ASTPORT_MEETINGS_H

#include "../warp/intrinsics.h"
#include "barrier_votes.h"

#ifdef __HIPCC__

namespace astport {
namespace meetings {

template <class... Types>
struct operands {
  ASTPORT_WARP_FUNCTION void set() {}
  template <class Function, class... Earlier>
  ASTPORT_WARP_FUNCTION auto pass(Function function, Earlier... earlier) const {
    return function(earlier...);
  }
};

template <class First, class... Rest>
struct operands<First, Rest...> {
  First first{};
  operands<Rest...> rest;
  ASTPORT_WARP_FUNCTION void set(ASTPORT_MAYBE_UNSET First value, ASTPORT_MAYBE_UNSET Rest... others) {
    first = value;
    rest.set(others...);
  }
  template <class Function, class... Earlier>
  ASTPORT_WARP_FUNCTION auto pass(Function function, Earlier... earlier) const {
    return rest.pass(function, earlier..., first);
  }
};

template <class Signature>
struct state;

template <class Result, class... Parameters>
struct state<Result(Parameters...)> {
  int place = 0;
  operands<Parameters...> given;
  Result result{};
  template <class Function>
  ASTPORT_WARP_FUNCTION void hold(Function function) {
    result = given.pass(function);
  }
};

template <>
struct state<void()> {
  int place = 0;
  template <class Function>
  ASTPORT_WARP_FUNCTION void hold(Function function) {
    operands<>().pass(function);
  }
};

}  // namespace meetings
}  // namespace astport

// These two enclose the branches. They take the type and the name of the function that the threads meet in.
#define ASTPORT_BRANCHES(...)                                    \
  for (::astport::meetings::state<__VA_ARGS__> astport_state;;) { \
    __label__ astport_meeting;                                   \
    switch (astport_state.place) {                               \
      default:
#define ASTPORT_MEET_IN(function)                                            \
    }                                                                        \
    break;                                                                   \
  astport_meeting:                                                           \
    astport_state.hold([](auto... operands) { return function(operands...); }); \
  }

// Stands for a call with no result.
#define ASTPORT_MEET(number)      \
  do {                            \
    astport_state.place = number; \
    goto astport_meeting;         \
    case number:;                 \
  } while (0)

// Stands for a call with a result. Its statement is begun again after the meeting, from ASTPORT_RESUME.
#define ASTPORT_RESUME(number) case number:
#define ASTPORT_MEET_WITH(number, ...)     \
  __extension__({                          \
    if (astport_state.place != number) {   \
      astport_state.given.set(__VA_ARGS__); \
      astport_state.place = number;        \
      goto astport_meeting;                \
    }                                      \
    astport_state.place = 0;               \
    astport_state.result;                  \
  })

#endif  // __HIPCC__
#endif  // ASTPORT_MEETINGS_H
