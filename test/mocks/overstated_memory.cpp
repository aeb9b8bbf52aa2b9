// Preloaded into a program, this stands for a device that has less memory than it reports: FALC_TEST_ROOM
// bytes. Buffers beyond that fail, as they do on a GPU that another job shares.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>

namespace {

std::atomic<size_t>& bytesInUse() {
  static std::atomic<size_t> bytes = 0;
  return bytes;
}

void giveBack(cl_mem /*buffer*/, void* bytes) {
  bytesInUse() -= *static_cast<size_t*>(bytes);
  delete static_cast<size_t*>(bytes);
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the header's are in another style
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  static const auto create = reinterpret_cast<decltype(&clCreateBuffer)>(dlsym(RTLD_NEXT, "clCreateBuffer"));
  static const size_t room = std::strtoull(std::getenv("FALC_TEST_ROOM"), nullptr, 10);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) return create(context, flags, size, host, status);
  if ((bytesInUse() += size) > room) {
    bytesInUse() -= size;
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem buffer = create(context, flags, size, host, status);
  clSetMemObjectDestructorCallback(buffer, giveBack, new size_t(size));
  return buffer;
}
