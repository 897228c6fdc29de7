/* Launches kernels from their artifacts alone, by name. docs/c-and-python.md has an example.
 *
 * Errors. A call that gives VCC_FAILED has changed none of its outputs, and vcc_last_error says why. No exception
 * leaves a call.
 *
 * Lifetimes. Each handle is ended by its own function, which also takes NULL. They may end in any order, but a future
 * ends before the library that it came from. A pointer that a call gives lives as long as the handle that it was given.
 * A pointer that a call takes is used only during the call, except for the cells of an array.
 *
 * Queued work. A context does its work in the order of issue. A call that takes a `VccFuture**` queues its work, and
 * with NULL there it also waits. Work uses the cells of its arrays until a wait for it, or for later work, has ended.
 *
 * Threads. Any thread may make any call. Only a future is for one thread at a time, except in vcc_poll. */
#ifndef VCC_RUNTIME_H
#define VCC_RUNTIME_H

#include <vcc/driver.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only add functions and enumerators. */
#define VCC_RUNTIME_VERSION 1

typedef struct VccContext VccContext; /* one device, and a queue */
typedef struct VccLibrary VccLibrary; /* the kernels of some artifacts, for one context */
typedef struct VccKernel VccKernel;   /* it belongs to its library */
typedef struct VccTensor VccTensor;   /* cells on a context's device */
typedef struct VccFuture VccFuture;
typedef struct VccGuard VccGuard;

/* An enum is its integer type. VCC_C64 and VCC_C128 are complex numbers, of floats and of doubles. */
typedef enum VccElement {
  VCC_BOOL,
  VCC_I8,
  VCC_I16,
  VCC_I32,
  VCC_I64,
  VCC_U8,
  VCC_U16,
  VCC_U32,
  VCC_U64,
  VCC_F16,
  VCC_BF16,
  VCC_F32,
  VCC_F64,
  VCC_C64,
  VCC_C128,
  VCC_STRUCT
} VccElement;

typedef struct VccArray {
  void* data;
  VccElement element;
  size_t struct_bytes; /* for VCC_STRUCT. Only the size is checked, so the layout is the caller's to get right. */
  size_t rank;
  const int64_t* sizes;
  const int64_t* strides; /* in bytes, or NULL for rows with no gaps */
  int is_read_only;
} VccArray;

typedef enum VccKind {
  VCC_NOTHING, /* no result, or a null pointer */
  VCC_NUMBER,
  VCC_LIST,  /* for a tuple, a std::array, or a struct that holds views */
  VCC_ARRAY, /* the host's memory, used in place. With rank 0 it may also be one number or struct, by value. */
  VCC_TENSOR
} VccKind;

typedef struct VccValue {
  VccKind kind;
  VccElement element; /* of a number */
  int64_t integer;    /* of a bool or an integer; of VCC_U64, the bits */
  double real, imaginary;
  const struct VccValue* items;
  size_t count;
  VccArray array;
  const VccTensor* tensor;
} VccValue;

#pragma GCC visibility push(default)

/* The library's VCC_RUNTIME_VERSION. */
uint32_t vcc_runtime_version(void);

/* Of this thread's last call that failed. It lasts until the next one fails. */
const char* vcc_last_error(void);

/* Values, with their other members zero. */
VccValue vcc_integer(int64_t number);
VccValue vcc_real(double number);
VccValue vcc_list(const VccValue* items, size_t count);
VccValue vcc_array(VccArray array);
VccValue vcc_tensor(const VccTensor* tensor);

/* Contexts. NULL or "" names the default device. The last handle that uses a context waits for its work. */
VccStatus vcc_open(const char* device, VccContext** context);
void vcc_close(VccContext* context);
const char* vcc_device_name(const VccContext* context);
/* Queues nothing more, so its future stands for all the work so far. */
VccStatus vcc_sync(VccContext* context, VccFuture** future);

/* Libraries. `path` is an artifact, or a folder of them. One that is damaged or stale fails the call. A kernel's code
 * goes to the device at its first launch. */
VccStatus vcc_load(VccContext* context, const char* path, VccLibrary** library);
void vcc_unload(VccLibrary* library);
size_t vcc_kernel_count(const VccLibrary* library);
/* NULL past the last. */
const VccKernel* vcc_kernel_at(const VccLibrary* library, size_t index);
/* By its name, its name without template arguments, or its declaration. Fails unless exactly one has that. */
VccStatus vcc_find_kernel(const VccLibrary* library, const char* name, const VccKernel** kernel);

/* "demo::axpy<float>" */
const char* vcc_kernel_name(const VccKernel* kernel);
/* "void demo::axpy<float>(float a, View<const float, m<N>> x, View<float, m<N>> y)" */
const char* vcc_kernel_declaration(const VccKernel* kernel);
/* The parameters that take an argument, as a Context& does not. A name may be "", and past the last both are NULL. */
size_t vcc_parameter_count(const VccKernel* kernel);
const char* vcc_parameter_name(const VccKernel* kernel, size_t parameter);
const char* vcc_parameter_type(const VccKernel* kernel, size_t parameter);
/* JSON: for each struct, enum or complex type in the signature, in order, {"name", "parameter", "layout"}. The
 * parameter is null for the result, and docs/edf.md gives the form of a layout. */
const char* vcc_kernel_records(const VccKernel* kernel);

/* Launches. An integer must fit its parameter, and only a floating number is rounded. Nothing else is converted. */
VccStatus vcc_launch(const VccKernel* kernel, const VccValue* arguments, size_t count, VccFuture** future);
/* For choosing among overloads: 0 if the types do not fit, and otherwise more the better they do. */
size_t vcc_match(const VccKernel* kernel, const VccValue* arguments, size_t count);

/* Futures. A wait fails if the work did, or if earlier work did whose future has been dropped. `result` may be NULL. It
 * belongs to the future, with all that it points to. */
VccStatus vcc_wait(VccFuture* future, const VccValue** result);
/* Whether the work is done, after a wait of about so long at most. */
int vcc_poll(VccFuture* future, double seconds);
/* The work goes on. */
void vcc_drop(VccFuture* future);

/* Tensors. A new one has the element and the sizes of `like`, and no values yet. */
VccStatus vcc_make_tensor(VccContext* context, const VccArray* like, VccTensor** tensor);
/* One for this parameter, in its layout, which may be tiled. */
VccStatus vcc_make_tensor_for(const VccKernel* kernel, size_t parameter, const int64_t* sizes, size_t rank,
                              VccTensor** tensor);
/* Over memory that is on the device already, which must outlive the tensor and the work that uses it. */
VccStatus vcc_borrow(VccContext* context, const VccArray* memory, VccTensor** tensor);
/* Another handle to the same cells, as for keeping a result. */
VccStatus vcc_share_tensor(const VccTensor* tensor, VccTensor** other);
void vcc_free_tensor(VccTensor* tensor);
/* Its `data` is NULL unless the host may use the cells in place, when no queued work does. */
VccArray vcc_describe(const VccTensor* tensor);
/* Copies, between equal elements and sizes. */
VccStatus vcc_write(const VccTensor* to, const VccArray* from, VccFuture** future);
VccStatus vcc_read(const VccTensor* from, const VccArray* to, VccFuture** future);

/* As vcc::DryRun and vcc::RealRun, until vcc_end. The second ends on the thread that began it. */
VccStatus vcc_begin_dry_run(VccGuard** guard);
VccStatus vcc_begin_real_run(VccGuard** guard);
void vcc_end(VccGuard* guard);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
