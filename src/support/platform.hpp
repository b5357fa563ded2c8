// All that differs between Linux, macOS and Windows, and between processors. No other file includes
// a header of the operating system.
#pragma once

#include <cstddef>
#include <functional>

namespace similis::platform {

/// The cores on which the system lets this process run.
std::size_t allowed_cores();

/// The bytes that the system could hand out now. Linux gives all that it has, since it tells what
/// is free in a file, which resources.cpp reads beside those of the control groups.
double system_memory();

/// In bytes; infinite if there is none.
double address_space_limit();

/// A hint, which only Linux takes. `memory` is aligned to a huge page.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Starts a thread that is never joined, with the 8 MB of stack that Linux gives; macOS would give
/// half a megabyte. Throws std::system_error.
void start_thread(std::function<void()> work);

/// Has `action` called in the child of every later fork. Windows has no fork.
void after_fork(void (*action)());

/// A function of any library that the process has loaded, or null.
void* find_function(const char* name);

/// Whether both the processor and the system support them. Both are false on Arm.
bool has_avx2_and_fma();
bool has_avx512();  ///< its parts F, DQ, BW and VL

}  // namespace similis::platform
