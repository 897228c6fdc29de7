// The CUDA driver's calls and error paths, against a test double.
#include "drivers/gpu/in_new_process.hpp"
#include "drivers/gpu/kernels.hpp"
#include "support/files.hpp"

namespace vcc::test {
namespace {

void use_everything() {
  Context ctx{"cuda"};
  auto x = upload(ctx, Ints(20'000, 1));
  launch<queued::twice_over>(x).get();
  launch<queued::total>(x).get();
  auto y = ctx.alloc<int, m<N>>(N(20'000));
  ctx.copy(x, y).get();
  cells(y);
}

TEST_CASE("a program's calls keep the API's rules, and give back all that they took") {
  CHECK(in_new_process([] {
          use_everything();
          return cat(calls_of("cuLaunchKernel"), " launches, ", calls_of("cuMemcpyDtoDAsync_v2"), " copy, ",
                     cuda_double().live.size(), " left");
        }) == "5 launches, 1 copy, 0 left");
}

TEST_CASE("whichever call fails, the program gets an error that names it, unless that was only giving something back") {
  const auto afresh = [](const std::function<std::string()>& work) {
    const TemporaryFolder cache;
    const Setting folder("VCC_CACHE_DIR", cache.path());
    return in_new_process(work);
  };
  std::istringstream calls(afresh([] {
    use_everything();
    return join(cuda_double().calls, " ");
  }));
  const std::vector<std::string> names{std::istream_iterator<std::string>(calls), {}};
  REQUIRE(names.size() > 50);
  const auto gives_back = [&](std::size_t call) {
    // A free first waits for the stream, and each call comes after a push.
    for (const std::string& name :
         std::span(names).subspan(call).first(std::min<std::size_t>(4, names.size() - call))) {
      if (name.find("Free") != std::string::npos || name.find("Destroy") != std::string::npos ||
          name == "cuModuleUnload")
        return true;
      if (name != "cuCtxPushCurrent_v2" && name != "cuStreamSynchronize") break;
    }
    return false;
  };
  for (std::size_t call = 0; call < names.size(); ++call) {
    CAPTURE(call);
    CAPTURE(names[call]);
    const std::string outcome = afresh([&] {
      cuda_double().failing_call = call + 1;
      use_everything();
      return "";
    });
    CHECK(occurrences(outcome, "BROKE") == 0);
    // The pool tries an allocation again.
    const bool is_retried =
        names[call] == "cuMemAlloc_v2" || (call + 1 < names.size() && names[call + 1] == "cuMemAlloc_v2");
    if (outcome.empty() && (gives_back(call) || is_retried)) continue;
    CHECK(outcome == Mentions{names[call].substr(0, names[call].find('_')) + " failed with CUDA_ERROR_OF_THE_DOUBLE"});
  }
}

TEST_CASE("a tensor of many stages comes back as it went") {
  CHECK(in_new_process([] {
          Context ctx{"cuda"};
          const Ints values = counting<int>(2'700'001);
          const bool is_same = cells(upload(ctx, values)) == values;
          return cat(is_same, ", through ", calls_of("cuMemHostAlloc"), " pinned buffers");
        }) == "1, through 2 pinned buffers");
}

TEST_CASE("control code reaches tensors a page at a time, and a stray address is an error") {
  CHECK(in_new_process([] {
          Context ctx{"cuda"};
          auto x = upload(ctx, Ints(40'000, 1));
          launch<queued::running_sum>(x).get();
          const std::ptrdiff_t pages = calls_of("cuMemcpyDtoHAsync_v2");
          const bool is_right = cells(x) == tabulate<int>(40'000, [](Index i) { return i + 1; });
          return cat(is_right, pages < 8 ? " in a few pages; " : " in many pages; ",
                     error_of([&] { launch<queued::read_at>(x, Index{1} << 40).get(); }));
        }) == Mentions{"1 in a few pages; ", "which is in no tensor", "read_at"});
}

TEST_CASE("machine code is kept in the cache, so a second program assembles nothing") {
  const TemporaryFolder cache;
  const Setting folder("VCC_CACHE_DIR", cache.path());
  const auto assemblies = [](int capability) {
    return in_new_process([=] {
      cuda_double().capabilities = {capability};
      use_everything();
      return cat(calls_of("cuLinkComplete"));
    });
  };
  CHECK(assemblies(90) == "2");
  CHECK(assemblies(90) == "0");
  CHECK(assemblies(80) == "2");
}

TEST_CASE("the assembler's complaint is passed on") {
  const TemporaryFolder cache;
  const Setting folder("VCC_CACHE_DIR", cache.path());
  CHECK(in_new_process([] {
          cuda_double().failing_function = "cuLinkAddData_v2";
          use_everything();
          return "";
        }) == Mentions{"twice_over", "cuLinkAddData failed", "line 7: the assembler's complaint"});
}

TEST_CASE("a kernel that the card cannot load gives way to native's code") {
  CHECK(in_new_process([] {
          const Setting fallback("VCC_FALLBACK", "allow");
          cuda_double().failing_function = "cuModuleLoadData";
          Context ctx{"cuda"};
          auto x = upload(ctx, Ints(3));
          launch<queued::mark_if_compiled>(x);
          return cat(cells(x) == Ints(3, 1), ' ', calls_of("cuLaunchKernel"));
        }) == "1 0");
}

TEST_CASE("memory is pooled, and a context goes on after it has run out") {
  CHECK(in_new_process([] {
          Context ctx{"cuda"};
          cuda_double().free_bytes = 5000;
          for (int round = 0; round < 100; round += 1) upload(ctx, Ints(1000));
          const std::ptrdiff_t allocations = calls_of("cuMemAlloc_v2");
          const std::string error = error_of([&] { upload(ctx, Ints(2000)); });
          return cat(allocations, " allocation; ", error, "; then ", cells(upload(ctx, Ints(1200, 7))).back());
        }) == Mentions{"1 allocation; out of memory on test double", "; then 7"});
}

TEST_CASE("after a sticky error, every context says why, and CUDA is left alone") {
  const std::string outcome = in_new_process([] {
    Context ctx{"cuda"};
    auto x = upload(ctx, Ints(9));
    launch<queued::twice_over>(x).get();
    cuda_double().failing_function = "cuStreamSynchronize";
    cuda_double().error = 700;
    const std::string first = error_of([&] { launch<queued::twice_over>(x).get(); });
    cuda_double().calls.clear();
    const std::string later = error_of([&] { cells(x); }) + error_of([] { Context{"cuda"}; });
    return cat(first, '|', later, '|', cuda_double().calls.size(), " calls");
  });
  CHECK(outcome == Mentions{"CUDA_ERROR_ILLEGAL_ADDRESS", "twice_over", "no more work", "|0 calls"});
  CHECK(occurrences(outcome, "earlier, cuStreamSynchronize failed") == 2);
}

TEST_CASE("cards before sm_75 are left out, and the others keep CUDA's numbers") {
  const auto open = [](const std::vector<int>& capabilities, const char* name) {
    return in_new_process([&] {
      cuda_double().capabilities = capabilities;
      return std::string(Context{name}.device());
    });
  };
  CHECK(open({61, 75, 90}, "cuda") == "cuda:1");
  CHECK(open({61, 75, 90}, "cuda:2") == "cuda:2");
  CHECK(open({61, 75, 90}, "cuda:3") == Mentions{"not one of this machine's", "cuda:1, cuda:2"});
  CHECK(open({70}, "cuda") == Mentions{"absent", "1 GPU, and none of sm_75 or later"});
  CHECK(open({70}, "") == "native");
}

TEST_CASE("CUDA is started only when it is named") {
  const auto open = [](const char* name) {
    return in_new_process([&] {
      const Context ctx{name};
      return cat(ctx.device(), ' ', calls_of("cuInit"));
    });
  };
  CHECK(open("cuda") == "cuda 1");
  CHECK(open("native") == "native 0");
  CHECK(open("") == "native 0");
}

TEST_CASE("the child of a fork is told that it cannot use the GPU, and makes no call") {
  CHECK(in_new_process([] {
          auto ctx = std::make_unique<Context>("cuda");
          auto x = std::make_unique<HbmTensor<int, m<N>>>(upload(*ctx, Ints(9)));
          ctx->sync();
          return in_new_process([&] {
            cuda_double().calls.clear();
            const std::string errors = error_of([&] { cells(*x); }) + error_of([] { Context{"cuda"}; });
            x.reset();
            ctx.reset();
            return cat(errors, '|', Context().device(), ", ", cuda_double().calls.size(), " calls");
          });
        }) == Mentions{"belongs to the parent process", "CUDA cannot be used after a fork", "|native, 0 calls"});
}

}  // namespace
}  // namespace vcc::test
