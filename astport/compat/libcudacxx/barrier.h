// libcu++'s barriers, pipelines and memcpy_async.
//
// A copy is done at once, and a thread waits by polling. The lanes of a wavefront run in step, so one
// must not wait for an arrival that another lane of its wavefront makes in a different branch.
#ifndef ASTPORT_CUDA_BARRIER_H
#define ASTPORT_CUDA_BARRIER_H

#include <chrono>

#include "atomic.h"

namespace astport {

namespace barriers {
struct no_completion {
  ASTPORT_FUNCTION void operator()() const {}
};

// Whether `done` comes true within the time. The device counts pauses, which last 64 cycles, so over 16 ns.
template <class Duration, class Done>
ASTPORT_FUNCTION bool poll_for(Duration patience, Done done) {
#ifdef __HIP_DEVICE_COMPILE__
  __builtin_amdgcn_wave_barrier();
  auto left = std::chrono::duration_cast<std::chrono::nanoseconds>(patience).count();
  for (; left > 0 && !done(); left -= 16) atomics::pause();
#else
  for (const auto start = std::chrono::steady_clock::now(); std::chrono::steady_clock::now() - start < patience;) {
    if (done()) break;
  }
#endif
  return done();
}
}  // namespace barriers

template <thread_scope Scope, class Completion = barriers::no_completion>
class barrier {
 public:
  using arrival_token = unsigned;  // The phase that the thread arrived in.

  barrier() = default;
  ASTPORT_FUNCTION explicit barrier(std::ptrdiff_t count, Completion on_completion = Completion())
      : expected(count), pending(count), phase(0), completion(on_completion) {}

  friend ASTPORT_FUNCTION void init(barrier* self, std::ptrdiff_t count) {
    self->expected = count;
    self->pending = count;
    self->phase = 0;
  }

  ASTPORT_FUNCTION arrival_token arrive(std::ptrdiff_t count = 1) {
    const unsigned current = phase;
    if (pending.fetch_sub(count) == count) {
      completion();
      pending = expected.load();
      phase = current + 1;
    }
    return current;
  }

  ASTPORT_FUNCTION void wait(arrival_token token) const {
    poll([=](unsigned now) { return now != token; });
  }
  ASTPORT_FUNCTION void wait_parity(bool parity) const {
    poll([=](unsigned now) { return now % 2 != parity; });
  }
  ASTPORT_FUNCTION void wait_for_phase(unsigned wanted) const {
    poll([&](unsigned) { return has_reached(wanted); });
  }
  template <class Duration>
  ASTPORT_FUNCTION bool try_wait_for(arrival_token token, Duration patience) const {
    return barriers::poll_for(patience, [&] { return phase.load() != token; });
  }
  template <class Duration>
  ASTPORT_FUNCTION bool try_wait_parity_for(bool parity, Duration patience) const {
    return barriers::poll_for(patience, [&] { return phase.load() % 2 != parity; });
  }
  ASTPORT_FUNCTION bool has_reached(unsigned wanted) const { return int(phase.load() - wanted) >= 0; }
  ASTPORT_FUNCTION void arrive_and_wait() { wait(arrive()); }
  ASTPORT_FUNCTION void arrive_and_drop() {
    --expected;
    arrive();
  }
  static ASTPORT_FUNCTION constexpr std::ptrdiff_t max() { return 0x7fffffff; }

 private:
  template <class Done>
  ASTPORT_FUNCTION void poll(Done done) const {
#ifdef __HIP_DEVICE_COMPILE__
    __builtin_amdgcn_wave_barrier();  // The lane that ends the phase does so before its neighbours wait.
#endif
    while (!done(phase.load())) atomics::pause();
  }

  atomic<int, Scope> expected, pending;
  atomic<unsigned, Scope> phase;
  Completion completion;
};

enum class pipeline_role { producer, consumer };

namespace barriers {

template <thread_scope Scope>
struct stage {
  barrier<Scope> produced, consumed;
};

template <thread_scope Scope>
struct roles {
  atomic<int, Scope> producers, active;
};

}  // namespace barriers

template <thread_scope Scope, unsigned char Stages>
struct pipeline_shared_state {
  barriers::stage<Scope> stages[Stages];
  barriers::roles<Scope> roles;
};

template <thread_scope Scope>
class pipeline {
 public:
  // `producers` and `consumers` count the group's threads in each role.
  template <class Group, unsigned char Stages>
  ASTPORT_FUNCTION pipeline(const Group& group, pipeline_shared_state<Scope, Stages>* state, int producers,
                            int consumers)
      : stages(state->stages), active(&state->roles.active), count(Stages) {
    if (group.thread_rank() == 0) {
      *active = group.size();
      for (auto& each : state->stages) {
        init(&each.produced, producers);
        init(&each.consumed, consumers);
      }
    }
    group.sync();
  }

  ASTPORT_FUNCTION void producer_acquire() { stages[head % count].consumed.wait_for_phase(head / count); }
  ASTPORT_FUNCTION void producer_commit() { stages[head++ % count].produced.arrive(); }
  ASTPORT_FUNCTION void consumer_wait() { stages[tail % count].produced.wait_for_phase(tail / count + 1); }
  template <class Duration>
  ASTPORT_FUNCTION bool consumer_wait_for(Duration patience) {
    return barriers::poll_for(patience, [&] { return stages[tail % count].produced.has_reached(tail / count + 1); });
  }
  ASTPORT_FUNCTION void consumer_release() { stages[tail++ % count].consumed.arrive(); }
  ASTPORT_FUNCTION bool quit() { return --*active == 0; }

 private:
  barriers::stage<Scope>* stages;
  atomic<int, Scope>* active;
  unsigned count, head = 0, tail = 0;
};

// A thread's own copies are done by the time that it asks.
template <>
class pipeline<thread_scope_thread> {
 public:
  ASTPORT_FUNCTION void producer_acquire() {}
  ASTPORT_FUNCTION void producer_commit() {}
  ASTPORT_FUNCTION void consumer_wait() {}
  template <class Duration>
  ASTPORT_FUNCTION bool consumer_wait_for(Duration) {
    return true;
  }
  ASTPORT_FUNCTION void consumer_release() {}
  ASTPORT_FUNCTION bool quit() { return true; }
};

ASTPORT_FUNCTION pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <class Group, thread_scope Scope, unsigned char Stages>
ASTPORT_FUNCTION pipeline<Scope> make_pipeline(const Group& group,
                                               pipeline_shared_state<Scope, Stages>* state) {
  return {group, state, int(group.size()), int(group.size())};
}

template <class Group, thread_scope Scope, unsigned char Stages>
ASTPORT_FUNCTION pipeline<Scope> make_pipeline(const Group& group,
                                               pipeline_shared_state<Scope, Stages>* state,
                                               std::size_t producers) {
  return {group, state, int(producers), int(group.size() - producers)};
}

template <class Group, thread_scope Scope, unsigned char Stages>
ASTPORT_FUNCTION pipeline<Scope> make_pipeline(const Group& group,
                                               pipeline_shared_state<Scope, Stages>* state,
                                               pipeline_role role) {
  if (group.thread_rank() == 0) state->roles.producers = 0;
  group.sync();
  if (role == pipeline_role::producer) ++state->roles.producers;
  group.sync();
  return make_pipeline(group, state, std::size_t(state->roles.producers));
}

template <unsigned char Prior>
ASTPORT_FUNCTION void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}

template <class Barrier>
ASTPORT_FUNCTION void pipeline_producer_commit(pipeline<thread_scope_thread>&, Barrier&) {}

template <std::size_t Alignment>
struct aligned_size_t {
  static constexpr std::size_t align = Alignment;
  std::size_t value;
  ASTPORT_FUNCTION explicit constexpr aligned_size_t(std::size_t size) : value(size) {}
  ASTPORT_FUNCTION constexpr operator std::size_t() const { return value; }
};

enum class async_contract_fulfillment { none, async };

namespace barriers {

template <class Size>
constexpr std::size_t alignment = 1;
template <std::size_t Alignment>
constexpr std::size_t alignment<aligned_size_t<Alignment>> = Alignment < 16 ? Alignment : 16;

// This thread's share: every `threads`-th piece, from the `rank`-th on.
template <class Size>
ASTPORT_FUNCTION async_contract_fulfillment copy(std::size_t rank, std::size_t threads, void* to,
                                                 const void* from, Size size) {
  constexpr std::size_t piece = alignment<Size>;
  for (std::size_t at = rank * piece; at < std::size_t(size); at += threads * piece)
    __builtin_memcpy(__builtin_assume_aligned(static_cast<char*>(to) + at, piece),
                     __builtin_assume_aligned(static_cast<const char*>(from) + at, piece), piece);
  return async_contract_fulfillment::none;
}

}  // namespace barriers

template <class Size, class BarrierOrPipeline>
ASTPORT_FUNCTION async_contract_fulfillment memcpy_async(void* to, const void* from, Size size,
                                                         BarrierOrPipeline&) {
  return barriers::copy(0, 1, to, from, size);
}

template <class Group, class Size, class BarrierOrPipeline>
ASTPORT_FUNCTION async_contract_fulfillment memcpy_async(const Group& group, void* to, const void* from,
                                                         Size size, BarrierOrPipeline&) {
  return barriers::copy(group.thread_rank(), group.size(), to, from, size);
}

}  // namespace astport

#endif  // ASTPORT_CUDA_BARRIER_H
