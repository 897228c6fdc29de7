/* c_api_test DEVICE ARTIFACTS: the C interface, from C99. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vcc/runtime.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == VCC_OK)
#define REFUSED(call, words) CHECK((call) == VCC_FAILED && strstr(vcc_last_error(), words) != NULL)

static void check(int holds, const char* text, int line) {
  if (holds) return;
  printf("line %d: %s does not hold; the last error is: %s\n", line, text, vcc_last_error());
  exit(1);
}

static const VccKernel* find(const VccLibrary* library, const char* name) {
  const VccKernel* kernel = NULL;
  OK(vcc_find_kernel(library, name, &kernel));
  return kernel;
}

static VccArray array_of(void* data, VccElement element, size_t rank, const int64_t* sizes) {
  const VccArray array = {data, element, 0, rank, sizes, NULL, 0};
  return array;
}

static void test_listing(const VccLibrary* library) {
  const VccKernel* kernel = find(library, "demo::blas::transposed");
  CHECK(strstr(vcc_kernel_declaration(kernel), "(Context& ctx, View<const int32_t, m<Row, Col>> x)") != NULL);
  CHECK(vcc_parameter_count(kernel) == 1 && strcmp(vcc_parameter_name(kernel, 0), "x") == 0);
  CHECK(vcc_parameter_type(kernel, 1) == NULL);
  CHECK(strstr(vcc_kernel_records(find(library, "shift")), "[\"mass\",8,\"f64\"]") != NULL);
  CHECK(vcc_kernel_at(library, vcc_kernel_count(library) - 1) != NULL);
  CHECK(vcc_kernel_at(library, vcc_kernel_count(library)) == NULL);
  CHECK(strcmp(vcc_kernel_name(find(library, "demo::blas::total<float>")), "demo::blas::total<float>") == 0);
  REFUSED(vcc_find_kernel(library, "demo::blas::total", &kernel), "several kernels");
  REFUSED(vcc_find_kernel(library, "demo::blas::axpi", &kernel), "did you mean 'demo::blas::axpy'");
}

static void test_arrays(const VccLibrary* library) {
  const VccKernel* axpy = find(library, "demo::blas::axpy");
  const int64_t three = 3, two = 2, every_other = 8, backwards = -4;
  float x[] = {1, 2, 3}, y[6] = {0};
  VccValue arguments[] = {vcc_real(2), vcc_array(array_of(x, VCC_F32, 1, &three)),
                          vcc_array(array_of(y, VCC_F32, 1, &three))};
  VccArray* written = &arguments[2].array;
  const VccArray right = *written;

  written->element = VCC_I32;
  CHECK(vcc_match(axpy, arguments, 3) == 0);
  REFUSED(vcc_launch(axpy, arguments, 3, NULL), "'y' takes View<float, m<N>>, but is given an array of int32_t");
  *written = right;
  written->sizes = &two;
  REFUSED(vcc_launch(axpy, arguments, 3, NULL), "axis N is 3 in 'x' but 2 in 'y'");
  *written = right;
  written->strides = &backwards;
  REFUSED(vcc_launch(axpy, arguments, 3, NULL), "'y' has a stride of -4 bytes");
  *written = right;
  written->is_read_only = 1;
  REFUSED(vcc_launch(axpy, arguments, 3, NULL), "'y' takes View<float, m<N>>, but is given a read-only array");
  *written = right;
  written->data = NULL;
  REFUSED(vcc_launch(axpy, arguments, 3, NULL), "'y' has NULL for its data");
  REFUSED(vcc_launch(axpy, arguments, 2, NULL), "takes 3 arguments, not 2");
  REFUSED(vcc_launch(NULL, arguments, 3, NULL), "the kernel is NULL");

  *written = right;
  written->strides = &every_other;
  VccGuard* dry_run = NULL;
  OK(vcc_begin_dry_run(&dry_run));
  OK(vcc_launch(axpy, arguments, 3, NULL));
  vcc_end(dry_run);
  OK(vcc_launch(axpy, arguments, 3, NULL));
  CHECK(y[0] == 2 && y[1] == 0 && y[2] == 4 && y[4] == 6);
}

static void test_results(const VccLibrary* library) {
  float point[] = {1, 2};
  const VccArray one_struct = {point, VCC_STRUCT, sizeof point, 0, NULL, NULL, 1};
  const VccValue pair[] = {vcc_integer(5), vcc_integer(-6)};
  const VccValue arguments[] = {vcc_array(one_struct), vcc_list(pair, 2)};
  VccFuture* future = NULL;
  const VccValue* result = NULL;
  OK(vcc_launch(find(library, "swapped"), arguments, 2, &future));
  while (!vcc_poll(future, 1)) {
  }
  OK(vcc_wait(future, &result));
  CHECK(result->kind == VCC_LIST && result->count == 3);
  CHECK(((const float*)result->items[0].array.data)[0] == 2 && result->items[1].items[0].integer == -6);
  vcc_drop(future);
}

/* The result is left for the caller, to outlive its future, its library and its context. */
static VccTensor* test_tensors(VccContext* context, const VccLibrary* library) {
  const int64_t sizes[] = {2, 3};
  int32_t cells[] = {0, 1, 2, 3, 4, 5};
  const VccArray matrix = array_of(cells, VCC_I32, 2, sizes), row = array_of(cells, VCC_I32, 1, sizes);
  VccTensor *x = NULL, *kept = NULL;
  VccFuture* future = NULL;
  const VccValue* result = NULL;
  OK(vcc_make_tensor(context, &matrix, &x));
  REFUSED(vcc_write(x, &row, NULL), "the tensor is [2, 3] of int32_t, but the array is [2] of int32_t");
  OK(vcc_write(x, &matrix, NULL));
  VccValue argument = vcc_tensor(x);
  OK(vcc_launch(find(library, "demo::blas::transposed"), &argument, 1, &future));
  vcc_free_tensor(x);
  OK(vcc_wait(future, &result));
  OK(vcc_share_tensor(result->tensor, &kept));
  vcc_drop(future);

  argument = vcc_array(row);
  OK(vcc_launch(find(library, "check_positive"), &argument, 1, &future));
  vcc_drop(future);
  REFUSED(vcc_sync(context, NULL), "a cell is not positive");
  return kept;
}

static void test_borrowing(VccContext* context, const VccLibrary* library) {
  const int64_t two = 2;
  int64_t cells[] = {20, 22};
  const VccArray memory = array_of(cells, VCC_I64, 1, &two);
  VccTensor* x = NULL;
  VccFuture* future = NULL;
  const VccValue* result = NULL;
  OK(vcc_borrow(context, &memory, &x));
  CHECK(vcc_describe(x).data == cells);
  const VccValue argument = vcc_tensor(x);
  OK(vcc_launch(find(library, "demo::blas::total<long>"), &argument, 1, &future));
  OK(vcc_wait(future, &result));
  CHECK(result->integer == 42);
  vcc_drop(future);
  vcc_free_tensor(x);
}

int main(int argc, char** argv) {
  VccContext* context = NULL;
  VccLibrary* library = NULL;
  CHECK(argc == 3 && vcc_runtime_version() >= VCC_RUNTIME_VERSION);
  REFUSED(vcc_open("abacus", &context), "abacus");
  OK(vcc_open(argv[1], &context));
  CHECK(strcmp(vcc_device_name(context), argv[1]) == 0);
  REFUSED(vcc_load(context, "absent", &library), "there are no artifacts at absent");
  REFUSED(vcc_load(context, argv[0], &library), "c_api_test is not");
  OK(vcc_load(context, argv[2], &library));

  test_listing(library);
  test_arrays(library);
  test_results(library);
  if (strcmp(argv[1], "native") == 0) test_borrowing(context, library);
  VccTensor* transposed = test_tensors(context, library);
  vcc_close(context);
  vcc_unload(library);

  const int32_t expected[] = {0, 3, 1, 4, 2, 5};
  int32_t cells[6];
  const VccArray target = array_of(cells, VCC_I32, 2, vcc_describe(transposed).sizes);
  OK(vcc_read(transposed, &target, NULL));
  CHECK(target.sizes[0] == 3 && memcmp(cells, expected, sizeof cells) == 0);
  vcc_free_tensor(transposed);
  return 0;
}
