// Preloaded into a program, this stands for a driver with two faults. Buffers beyond FALC_TEST_ROOM bytes
// fail, as they do on a GPU that another job shares. So do the first FALC_TEST_FAILED_BUILDS builds, as in a
// cache that ranks share.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>

namespace {

size_t setting(const char* name, size_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

std::atomic<size_t>& bytesInUse() {
  static std::atomic<size_t> bytes = 0;
  return bytes;
}

void giveBack(cl_mem /*buffer*/, void* bytes) {
  bytesInUse() -= *static_cast<size_t*>(bytes);
  delete static_cast<size_t*>(bytes);
}

}  // namespace

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  static const auto create = reinterpret_cast<decltype(&clCreateBuffer)>(dlsym(RTLD_NEXT, "clCreateBuffer"));
  static const size_t room = setting("FALC_TEST_ROOM", SIZE_MAX);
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

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
  static const auto build = reinterpret_cast<decltype(&clBuildProgram)>(dlsym(RTLD_NEXT, "clBuildProgram"));
  static std::atomic<size_t> builds = 0;
  const cl_int status = build(program, count, devices, options, notify, data);
  return builds++ < setting("FALC_TEST_FAILED_BUILDS", 0) ? CL_BUILD_PROGRAM_FAILURE : status;
}
