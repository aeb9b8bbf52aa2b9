# Only the benchmark needs it.
add_executable(first_fit EXCLUDE_FROM_ALL first_fit.cpp)
target_compile_options(first_fit PRIVATE -O3)
