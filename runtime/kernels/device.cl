// What the runtime puts before all kernels. It defines FAL_SCHEDULE_GPU and FAL_SCHEDULE_FPGA as 0 or 1, and
// tells a compiler that it calls itself what the device has.
#ifndef FAL_DEVICE_CL
#define FAL_DEVICE_CL

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

// The offline compilers build doubles from logic.
#ifndef FAL_HAS_DOUBLE
#define FAL_HAS_DOUBLE 1
#define FAL_HAS_LONG_ATOMICS 0
#endif

// Stands before a kernel of one work-item, which an FPGA's compiler makes a pipeline of.
#ifdef INTELFPGA_CL
#define FAL_SERIAL_KERNEL __attribute__((max_global_work_dim(0)))
#else
#define FAL_SERIAL_KERNEL __attribute__((reqd_work_group_size(1, 1, 1)))
#endif

#endif
