// A Vulkan driver that passes every call to lavapipe, and loses devices where it is told to.
//
//   LOSE_AT   "2:40,5:1" loses the second device at its 40th call, and the fifth as it is created.
//             The device 0 stands for every one.
//   LOSE_HOW  once     That call reports the loss, and the device goes on working.
//             lasting  That call and every later one report it, allocations included.
//             silent   That call, a submit, is thrown away and succeeds. So do waits, until the next submit.
//   LOSE_LOG  A file that gets a line for each call: the device, the call's number, its name, and "ok" or "lost".
//
// It needs no Vulkan headers. Each wrapped function takes at most seven arguments, all integers or pointers, so on
// 64-bit Linux one signature can forward them all.

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUCCESS 0
#define DEVICE_LOST (-4)
#define MAX_DEVICES 4096
#define PARAMETERS void *handle, void *b, void *c, void *d, void *e, void *f, void *g
#define ARGUMENTS handle, b, c, d, e, f, g

typedef int32_t (*Function)(PARAMETERS);
typedef void *(*GetProcAddr)(void *handle, const char *name);

// VkSubmitInfo.
typedef struct {
  uint32_t type;
  const void *next;
  uint32_t wait_count;
  const void *waits;
  const void *wait_stages;
  uint32_t command_buffer_count;
  const void *command_buffers;
  uint32_t signal_count;
  const void *signals;
} SubmitInfo;

typedef enum { LIVE, SILENTLY_LOST, LOST } State;
typedef enum { FORWARD, DISCARD, FAIL } Action;

typedef struct {
  void *handle;  // Null once it is destroyed.
  unsigned calls;
  State state;
} Device;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Device devices[MAX_DEVICES + 1];  // From 1.
static unsigned device_count;
static GetProcAddr real_get_device_proc_addr;
static Function real_create_device;
static void (*real_destroy_device)(void *device, const void *allocator);

static void *lavapipe(const char *symbol) {
  void *library = dlopen("libvulkan_lvp.so", RTLD_NOW);
  if (!library) {
    fprintf(stderr, "The lossy driver needs lavapipe: %s\n", dlerror());
    abort();
  }
  return dlsym(library, symbol);
}

static bool is_mode(const char *mode) {
  const char *chosen = getenv("LOSE_HOW");
  return chosen && !strcmp(chosen, mode);
}

static bool is_due(unsigned device, unsigned call) {
  const char *rest = getenv("LOSE_AT");
  unsigned at_device, at_call;
  int length;
  while (rest && sscanf(rest, "%u:%u%n", &at_device, &at_call, &length) == 2) {
    if ((at_device == device || at_device == 0) && at_call == call) return true;
    rest += length + (rest[length] == ',');
  }
  return false;
}

static void log_call(unsigned device, const char *name, bool is_lost) {
  static FILE *file;
  if (!file && getenv("LOSE_LOG")) file = fopen(getenv("LOSE_LOG"), "a");
  if (!file) return;
  fprintf(file, "%u %u %s %s\n", device, devices[device].calls, name, is_lost ? "lost" : "ok");
  fflush(file);
}

// The loader begins a device, its queues and its command buffers with one pointer, to their dispatch table.
static unsigned owner(void *handle) {
  unsigned device = device_count;
  while (device && !(devices[device].handle && *(void **)devices[device].handle == *(void **)handle)) device--;
  return device;
}

// Counts a call, and decides what becomes of it. The lock must be held.
static Action decide(unsigned number, const char *name) {
  Device *device = &devices[number];
  bool is_submit = !strcmp(name, "vkQueueSubmit");
  bool is_chosen = is_due(number, ++device->calls);
  log_call(number, name, is_chosen);
  if (is_chosen && is_submit && is_mode("silent")) {
    device->state = SILENTLY_LOST;
    return DISCARD;
  }
  if ((is_chosen && !is_mode("once")) || (is_submit && device->state == SILENTLY_LOST)) device->state = LOST;
  return is_chosen || device->state == LOST ? FAIL : FORWARD;
}

static int32_t intercept(const char *name, Function real, PARAMETERS) {
  pthread_mutex_lock(&lock);
  unsigned number = owner(handle);
  Action action = number ? decide(number, name) : FORWARD;
  void *device = devices[number].handle;
  pthread_mutex_unlock(&lock);

  if (action == FAIL) {
    // The caller may now free all that earlier work uses, so lavapipe must have finished with it.
    ((int32_t(*)(void *))real_get_device_proc_addr(device, "vkDeviceWaitIdle"))(device);
    return DEVICE_LOST;
  }
  if (action == DISCARD) {
    // wgpu submits one batch at a time. Its semaphores are still signalled.
    SubmitInfo emptied = *(const SubmitInfo *)c;
    emptied.command_buffer_count = 0;
    return real(handle, b, &emptied, d, e, f, g);
  }
  return real(ARGUMENTS);
}

// Vulkan lets only the first rows report a loss. Direct3D 12 lets any call do so, and wgpu-core is common to both.
#define WRAPPED(X)                                                                                               \
  X(vkQueueSubmit) X(vkQueueWaitIdle) X(vkWaitSemaphores) X(vkWaitSemaphoresKHR) X(vkWaitForFences)              \
  X(vkGetSemaphoreCounterValue) X(vkGetSemaphoreCounterValueKHR) X(vkGetFenceStatus)                             \
  X(vkAllocateMemory) X(vkMapMemory) X(vkBindBufferMemory) X(vkBindImageMemory)                                  \
  X(vkFlushMappedMemoryRanges) X(vkInvalidateMappedMemoryRanges)                                                 \
  X(vkCreateBuffer) X(vkCreateImage) X(vkCreateImageView) X(vkCreateSampler) X(vkCreateQueryPool)                \
  X(vkCreateSemaphore) X(vkCreateFence) X(vkCreateRenderPass) X(vkCreateFramebuffer)                             \
  X(vkCreateDescriptorSetLayout) X(vkCreateDescriptorPool) X(vkAllocateDescriptorSets)                           \
  X(vkCreateShaderModule) X(vkCreatePipelineLayout) X(vkCreateGraphicsPipelines) X(vkCreateComputePipelines)     \
  X(vkCreateCommandPool) X(vkAllocateCommandBuffers) X(vkBeginCommandBuffer) X(vkEndCommandBuffer)

#define DEFINE_WRAPPER(name)   \
  static Function real_##name; \
  static int32_t wrap_##name(PARAMETERS) { return intercept(#name, real_##name, ARGUMENTS); }
WRAPPED(DEFINE_WRAPPER)

static int32_t create_device(PARAMETERS) {
  pthread_mutex_lock(&lock);
  if (device_count == MAX_DEVICES) abort();
  unsigned number = ++device_count;
  int32_t result = decide(number, "vkCreateDevice") == FAIL ? DEVICE_LOST : real_create_device(ARGUMENTS);
  if (result == SUCCESS) devices[number].handle = *(void **)d;
  pthread_mutex_unlock(&lock);
  return result;
}

static void destroy_device(void *handle, const void *allocator) {
  pthread_mutex_lock(&lock);
  for (unsigned number = 1; number <= device_count; number++) {
    if (devices[number].handle == handle) devices[number].handle = NULL;
  }
  pthread_mutex_unlock(&lock);
  real_destroy_device(handle, allocator);
}

static void *get_device_proc_addr(void *device, const char *name) {
  void *real = real_get_device_proc_addr(device, name);
  if (!real) return NULL;
  if (!strcmp(name, "vkGetDeviceProcAddr")) return get_device_proc_addr;
  if (!strcmp(name, "vkDestroyDevice")) {
    real_destroy_device = real;
    return destroy_device;
  }
#define CHOOSE_WRAPPER(wrapped)  \
  if (!strcmp(name, #wrapped)) { \
    real_##wrapped = real;       \
    return wrap_##wrapped;       \
  }
  WRAPPED(CHOOSE_WRAPPER)
  return real;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
  void *real = ((GetProcAddr)lavapipe("vk_icdGetInstanceProcAddr"))(instance, name);
  if (real && !strcmp(name, "vkGetDeviceProcAddr")) {
    real_get_device_proc_addr = real;
    return get_device_proc_addr;
  }
  if (real && !strcmp(name, "vkCreateDevice")) {
    real_create_device = real;
    return create_device;
  }
  return real;
}

void *vk_icdGetPhysicalDeviceProcAddr(void *instance, const char *name) {
  return ((GetProcAddr)lavapipe("vk_icdGetPhysicalDeviceProcAddr"))(instance, name);
}

int32_t vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  return ((int32_t(*)(uint32_t *))lavapipe("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
