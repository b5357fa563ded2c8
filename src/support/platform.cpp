#include "support/platform.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <system_error>
#include <thread>
#include <utility>

#include "support/sizes.hpp"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
// After windows.h, which it needs.
#include <psapi.h>
#else
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

#ifdef __APPLE__
#include <mach/mach.h>
#endif

namespace similis::platform {
namespace {

constexpr size_t kThreadStack = size_t{8} << 20U;

using ThreadWork = std::function<void()>;

void run_owned_work(void* work) {
  (*std::unique_ptr<ThreadWork>(static_cast<ThreadWork*>(work)))();
}

[[noreturn]] void fail_to_start(ThreadWork* work, int code) {
  delete work;
  throw std::system_error(code, std::system_category(), "cannot start a thread");
}

}  // namespace

#ifdef _WIN32

size_t allowed_cores() {
  // A mask describes one group of up to 64 cores, and threads may run in all groups.
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) != 0 && allowed != present)
    return static_cast<size_t>(std::popcount(allowed));
  return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

double system_memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  if (GlobalMemoryStatusEx(&status) == 0) return kInfinity;
  // Windows refuses an allocation that the paging file could not back.
  return real(std::min(status.ullAvailPhys, status.ullAvailPageFile));
}

double address_space_limit() { return kInfinity; }

void start_thread(ThreadWork work) {
  auto* const owned = new ThreadWork(std::move(work));
  const auto run = [](void* given) -> DWORD { return run_owned_work(given), 0; };
  const HANDLE thread =
      CreateThread(nullptr, kThreadStack, run, owned, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  if (thread == nullptr) fail_to_start(owned, static_cast<int>(GetLastError()));
  CloseHandle(thread);
}

void after_fork(void (* /*action*/)()) {}

void* find_function(const char* name) {
  std::array<HMODULE, 1024> modules{};
  DWORD bytes = 0;
  EnumProcessModules(GetCurrentProcess(), modules.data(), sizeof modules, &bytes);
  for (const HMODULE module : modules) {
    if (module == nullptr) break;
    if (const FARPROC found = GetProcAddress(module, name)) return reinterpret_cast<void*>(found);
  }
  return nullptr;
}

#else

size_t allowed_cores() {
#ifdef __linux__
  std::array<cpu_set_t, 8> mask{};  // the call fails if the machine has more cores than this holds
  if (sched_getaffinity(0, sizeof mask, mask.data()) == 0)
    return static_cast<size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

double system_memory() {
  auto pages = static_cast<double>(sysconf(_SC_PHYS_PAGES));
#ifdef __APPLE__
  static const mach_port_t host = mach_host_self();  // each call would take a further right
  vm_statistics64_data_t counts{};
  mach_msg_type_number_t size = HOST_VM_INFO64_COUNT;
  if (host_statistics64(host, HOST_VM_INFO64, reinterpret_cast<host_info64_t>(&counts), &size) ==
      KERN_SUCCESS)
    pages = real(counts.free_count) + real(counts.inactive_count);
#endif
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

double address_space_limit() {
  rlimit limit{};
  const bool is_set = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  return is_set ? static_cast<double>(limit.rlim_cur) : kInfinity;
}

void start_thread(ThreadWork work) {
  auto* const owned = new ThreadWork(std::move(work));
  const auto run = [](void* given) -> void* { return run_owned_work(given), nullptr; };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kThreadStack);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread{};
  const int code = pthread_create(&thread, &attributes, run, owned);
  pthread_attr_destroy(&attributes);
  if (code != 0) fail_to_start(owned, code);
}

void after_fork(void (*action)()) { pthread_atfork(nullptr, nullptr, action); }

void* find_function(const char* name) { return dlsym(RTLD_DEFAULT, name); }

#endif

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
  madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

#ifdef __x86_64__

// __builtin_cpu_supports needs a library that clang-cl does not link.
namespace {

struct CpuidLeaf {
  std::uint32_t a, b, c, d;
};

CpuidLeaf read_cpuid(std::uint32_t leaf) {
  CpuidLeaf words{};
  __asm__("cpuid" : "=a"(words.a), "=b"(words.b), "=c"(words.c), "=d"(words.d) : "a"(leaf), "c"(0));
  return words;
}

template <unsigned... kBits>
bool has_bits(std::uint32_t word) {
  return ((word >> kBits) & ... & 1U) != 0;
}

/// The kinds of register that the system saves when it switches threads.
std::uint32_t saved_registers() {
  std::uint32_t low = 0;
  __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");  // faults unless OSXSAVE is set
  return low;
}

}  // namespace

bool has_avx2_and_fma() {
  return read_cpuid(0).a >= 7 && has_bits<12, 27, 28>(read_cpuid(1).c) &&  // FMA, OSXSAVE, AVX
         has_bits<5>(read_cpuid(7).b) && has_bits<1, 2>(saved_registers());
}

bool has_avx512() {
  return has_avx2_and_fma() && has_bits<16, 17, 30, 31>(read_cpuid(7).b) &&
         has_bits<5, 6, 7>(saved_registers());
}

#else

bool has_avx2_and_fma() { return false; }
bool has_avx512() { return false; }

#endif

}  // namespace similis::platform
